package dev.idempotent.spring.simulation;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking code on the scheduler's thread. Where the code would block, it is unwound; when the
 * answer has come, it is run again from its start, and is given the earlier answers from a log. So
 * any two fibers interleave freely. The code must reach the world only through its fiber.
 */
final class Fiber {
  @SuppressWarnings(
      "StaticAssignmentOfThrowable") // It has no stack trace, and is thrown very often.
  private static final Pause PAUSE = new Pause();

  private final Instance instance;
  private final List<Object> log = new ArrayList<>();
  private Runnable body = () -> {};
  private int position;
  private boolean running;

  Fiber(Instance instance) {
    this.instance = instance;
  }

  void start(Callable<@Nullable Object> code, Consumer<Ending> then) {
    body =
        () -> {
          Ending ending;
          position = 0;
          running = true;
          try {
            ending = Ending.returned(code.call());
          } catch (Pause blocked) {
            return;
          } catch (Exception failure) {
            ending = Ending.threw(failure);
          } finally {
            running = false;
          }
          then.accept(ending);
        };
    body.run();
  }

  boolean isRunning() {
    return running;
  }

  @SuppressWarnings("unchecked") // The same code asks at the same position.
  <T> T once(Supplier<T> action) {
    if (position == log.size()) {
      log.add(action.get());
    }
    return (T) log.get(position++);
  }

  void doOnce(Runnable action) {
    once(
        () -> {
          action.run();
          return true;
        });
  }

  <T> T await(Supplier<CompletableFuture<T>> action) {
    CompletableFuture<T> answer = once(action);
    if (!answer.isDone()) {
      instance.when(answer.handle((value, failure) -> true), done -> body.run());
      throw PAUSE;
    }
    try {
      return answer.join();
    } catch (CompletionException failure) {
      throw (RuntimeException) Causes.unwrap(failure);
    }
  }

  private static final class Pause extends Error {
    private static final long serialVersionUID = 1L;

    Pause() {
      super(null, null, false, false);
    }
  }
}
