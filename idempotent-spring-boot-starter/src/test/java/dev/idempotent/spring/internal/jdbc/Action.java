package dev.idempotent.spring.internal.jdbc;

import java.util.concurrent.CompletableFuture;
import org.springframework.util.ReflectionUtils;

/** A step of a test that may throw anything. */
@FunctionalInterface
interface Action {

  void run() throws Exception;

  static void unchecked(Action action) {
    try {
      action.run();
    } catch (Exception failure) {
      ReflectionUtils.rethrowRuntimeException(failure);
    }
  }

  static CompletableFuture<Void> inBackground(Action action) {
    return CompletableFuture.runAsync(() -> unchecked(action), task -> new Thread(task).start());
  }
}
