package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Guard;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Meters, health, spans, events, the actuator endpoint and the eviction warning. */
@Import({
  GuardEvents.class,
  GuardMeters.class,
  GuardObservations.class,
  IdempotentEndpoint.class,
  ObservabilityBeans.Sanitizing.class,
  EvictionCheck.class,
  ObservabilityBeans.Health.class
})
public final class ObservabilityBeans {

  /** Spring warns of an import that cannot be loaded, as this one without the actuator. */
  @ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.SanitizingFunction")
  @Import(KeySanitizer.class)
  static final class Sanitizing {}

  /** A class of its own, or Spring would load those above, whose libraries may be absent. */
  static final class Health {
    @Bean
    @ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.annotation.Endpoint")
    @ConditionalOnExpression(
        "${management.health.idempotent.enabled:${management.health.defaults.enabled:true}}")
    static StoreHealth idempotentHealthIndicator(ObjectProvider<Guard> guard) {
      return new StoreHealth(guard);
    }
  }
}
