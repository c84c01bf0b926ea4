package dev.idempotent.spring.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Holds a guarded method in the middle of its work until the test lets it go on. */
public final class Gate {

  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  /** Called by the work. */
  public void pass() {
    reached.complete(null);
    opened.orTimeout(60, TimeUnit.SECONDS).join();
  }

  public void awaitArrival() {
    reached.orTimeout(60, TimeUnit.SECONDS).join();
  }

  public void open() {
    opened.complete(null);
  }

  /** Runs the call on a thread of its own, and returns once it has reached this gate. */
  public CompletableFuture<Void> holding(Runnable call) {
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(call, task -> new Thread(task).start());
    CompletableFuture.anyOf(running, reached).orTimeout(60, TimeUnit.SECONDS).join();
    assertThat(reached).as("the call reached the gate").isDone();
    return running;
  }
}
