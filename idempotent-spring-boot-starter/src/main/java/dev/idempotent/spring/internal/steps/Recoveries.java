package dev.idempotent.spring.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.RecoveryMethod;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.RunningCall;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/** Runs the application's recovery methods for as long as it is started. */
final class Recoveries implements SmartLifecycle {
  private final ConfigurableListableBeanFactory beans;
  private final Resumables resumables;
  private final Driver driver;
  private final Duration after;
  private volatile @Nullable List<Recovery> running;

  Recoveries(
      ConfigurableListableBeanFactory beans,
      Resumables resumables,
      Driver driver,
      IdempotentProperties properties) {
    this.beans = beans;
    this.resumables = resumables;
    this.driver = driver;
    this.after = properties.recovery().after();
  }

  @Override
  public void start() {
    running =
        RecoveryMethod.findAll(beans, resumables.byName().keySet()).entrySet().stream()
            .map(
                each ->
                    new Recovery(
                        resumables,
                        requireNonNull(resumables.byName().get(each.getKey())),
                        call -> invoke(each.getValue(), call),
                        driver,
                        after))
            .toList();
  }

  private @Nullable Object invoke(RecoveryMethod method, RunningCall call) throws Throwable {
    return call.within(
        () -> {
          method.invoke(beans, call);
          return null;
        });
  }

  @Override
  public void stop() {
    Optional.ofNullable(running).ifPresent(all -> all.forEach(Recovery::close));
    running = null;
  }

  @Override
  public boolean isRunning() {
    return running != null;
  }
}
