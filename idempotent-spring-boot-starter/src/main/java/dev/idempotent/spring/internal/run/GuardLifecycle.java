package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;

/** Connects before the first call, and settles running calls before the connection closes. */
final class GuardLifecycle implements SmartLifecycle {

  private static final Log LOG = LogFactory.getLog(GuardLifecycle.class);

  private final Guard guard;
  private final String prefix;
  private final Duration grace;
  private volatile boolean running;

  GuardLifecycle(Guard guard, IdempotentProperties properties, Environment environment) {
    this.guard = guard;
    this.prefix = properties.keyPrefix();
    this.grace =
        Binder.get(environment)
            .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
            .orElse(Duration.ofSeconds(30));
  }

  /** Connection factories are at 0; web servers, listeners and executors are far above. */
  @Override
  public int getPhase() {
    return 1;
  }

  @Override
  public void start() {
    running = true;
    try {
      guard.connect(prefix).join();
    } catch (CompletionException failure) {
      LOG.warn(
          "The store does not answer, so guarded calls follow on-store-failure until it does: "
              + failure.getCause());
    }
  }

  @Override
  public void stop() {
    running = false;
    try {
      if (!guard.drain(grace)) {
        LOG.warn(
            "Shutting down with calls whose outcome is not stored; their keys stay until they expire");
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
