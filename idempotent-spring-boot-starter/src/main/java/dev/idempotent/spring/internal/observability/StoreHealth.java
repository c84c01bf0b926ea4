package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.compat.HealthApi;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Makes the health component {@code idempotent}, which asks the store nothing and so never blocks.
 * Boot leaves the status DEGRADED out of the whole application's, unless that is told its rank:
 * restarting every instance would not bring a store back.
 */
final class StoreHealth implements FactoryBean<Object> {

  private final Optional<HealthApi> api = HealthApi.find();
  private final ObjectProvider<Guard> guard;

  StoreHealth(ObjectProvider<Guard> guard) {
    this.guard = guard;
  }

  @Override
  public @Nullable Object getObject() {
    return api.map(
            health ->
                health.indicator(() -> guard.getObject().isStoreAvailable() ? "UP" : "DEGRADED"))
        .orElse(null);
  }

  @Override
  public @Nullable Class<?> getObjectType() {
    return api.map(HealthApi::indicatorType).orElse(null);
  }
}
