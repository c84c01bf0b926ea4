package dev.idempotent.internal.guard;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets a store with a blocking client answer with futures, on a bounded number of threads. */
public final class BlockingPool implements AutoCloseable {

  private static final int MAX_QUEUED = 100_000;

  private final ThreadPoolExecutor threads;
  private final Duration maxWait;

  /** Creates a pool that fails, unstarted, whatever has queued for longer than {@code maxWait}. */
  public BlockingPool(String name, int size, Duration maxWait) {
    this.maxWait = maxWait;
    this.threads =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_QUEUED),
            task -> daemon(name, task));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Runs the task on one of the pool's threads. */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<T> task) {
    long queuedAt = System.nanoTime();
    try {
      return CompletableFuture.supplyAsync(
          () -> {
            if (System.nanoTime() - queuedAt > maxWait.toNanos()) {
              throw new RejectedExecutionException(
                  "The store was too busy to start the operation in time");
            }
            return task.get();
          },
          threads);
    } catch (RejectedExecutionException full) {
      return CompletableFuture.failedFuture(full);
    }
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
}
