package dev.idempotent.internal.guard;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a store with a blocking client answer with futures, on a bounded number of threads. Work
 * that has been admitted goes before new work, and what could not be answered in time is never
 * started.
 */
public final class BlockingPool implements AutoCloseable {

  private static final int MAX_QUEUED = 100_000;

  private final ThreadPoolExecutor threads;
  private final long timeout;
  private final Queue<Task<?>> urgent = new LinkedBlockingQueue<>(MAX_QUEUED);
  private final Queue<Task<?>> ordinary = new LinkedBlockingQueue<>(MAX_QUEUED);

  /** Creates a pool for callers who give up after {@code timeout}. */
  public BlockingPool(String name, int size, Duration timeout) {
    this.timeout = timeout.toNanos();
    this.threads =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> daemon(name, task));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Runs new work, such as a claim. Behind a long queue it fails with {@link NotSentException}. */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<T> work) {
    Task<?> oldest = ordinary.peek();
    return oldest != null && oldest.waited() > timeout / 2
        ? CompletableFuture.failedFuture(tooBusy())
        : queue(ordinary, new Task<>(work, timeout / 4 * 3));
  }

  /** Runs a renewal, a completion or other work of an admitted call, before all new work. */
  public <T extends @Nullable Object> CompletableFuture<T> submitUrgent(Supplier<T> work) {
    return queue(urgent, new Task<>(work, timeout));
  }

  private <T extends @Nullable Object> CompletableFuture<T> queue(
      Queue<Task<?>> lane, Task<T> task) {
    if (!lane.offer(task)) {
      return CompletableFuture.failedFuture(tooBusy());
    }
    try {
      // One turn for each task. Which task gets it is decided when the turn comes.
      threads.execute(this::runNext);
    } catch (RejectedExecutionException closed) {
      task.answer.completeExceptionally(closed);
    }
    return task.answer;
  }

  private void runNext() {
    Task<?> next = null;
    // Other threads may take the task that this turn was made for, but they leave theirs.
    while (next == null) {
      next = urgent.poll();
      next = next != null ? next : ordinary.poll();
    }
    next.run();
  }

  private static NotSentException tooBusy() {
    return new NotSentException("The store is too busy to start the operation in time");
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }

  private static final class Task<T extends @Nullable Object> {
    final CompletableFuture<T> answer = new CompletableFuture<>();
    private final long queuedAt = System.nanoTime();
    private final Supplier<T> work;
    private final long maxWait;

    Task(Supplier<T> work, long maxWait) {
      this.work = work;
      this.maxWait = maxWait;
    }

    long waited() {
      return System.nanoTime() - queuedAt;
    }

    void run() {
      try {
        if (waited() > maxWait) {
          throw tooBusy();
        }
        answer.complete(work.get());
      } catch (Throwable failure) {
        answer.completeExceptionally(failure);
      }
    }
  }
}
