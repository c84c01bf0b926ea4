package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.NotSentException;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * One connection, from the first attempt to open it until it is found broken or silent. {@link
 * LettuceCommands} sends on it from any thread, and replaces it once it is no longer usable.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the senders of commands.
final class LettuceLink implements Wire {

  /** While Redis refuses connections, this is the pause between attempts. */
  private static final long SHORTEST_LIFE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** An attempt that hangs may be dead or only slow. So it goes on, and another joins the race. */
  private static final long NEXT_ATTEMPT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final CompletableFuture<Wire> connection = new CompletableFuture<>();
  private final long createdAt = System.nanoTime();
  private final AtomicLong nextAttemptAt = new AtomicLong(createdAt);
  private final Supplier<CompletableFuture<Wire>> connect;
  private final Duration timeout;

  LettuceLink(Supplier<CompletableFuture<Wire>> connect, Duration timeout) {
    this.connect = connect;
    this.timeout = timeout;
  }

  @Override
  public CompletableFuture<byte @Nullable []> send(
      CommandType type, CommandArgs<byte[], byte[]> arguments) {
    Wire open = opened();
    if (open != null) {
      return open.send(type, arguments);
    }
    attemptIfDue();
    return connection
        .copy()
        .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    new NotSentException(
                        "No connection to Redis: "
                            + NestedExceptionUtils.getMostSpecificCause(failure),
                        failure)))
        .thenCompose(late -> late.send(type, arguments));
  }

  private void attemptIfDue() {
    long due = nextAttemptAt.get();
    long now = System.nanoTime();
    if (!connection.isDone()
        && now - due >= 0
        && nextAttemptAt.compareAndSet(due, now + NEXT_ATTEMPT_NANOS)) {
      connect
          .get()
          .whenComplete(
              (opened, failure) -> {
                if (failure != null) {
                  connection.completeExceptionally(failure);
                } else if (!connection.complete(opened)) {
                  opened.close();
                }
              });
    }
  }

  @Override
  public void soon(Runnable task) {
    Wire open = opened();
    if (open == null) {
      task.run();
    } else {
      open.soon(task);
    }
  }

  @Override
  public boolean isUsable() {
    Wire open = opened();
    boolean broken = open == null ? connection.isCompletedExceptionally() : !open.isUsable();
    return !broken || System.nanoTime() - createdAt < SHORTEST_LIFE_NANOS;
  }

  private @Nullable Wire opened() {
    return connection.isDone() && !connection.isCompletedExceptionally() ? connection.join() : null;
  }

  /** Closes the connection once nobody can still be waiting for a reply on it. */
  void retire() {
    CompletableFuture.delayedExecutor(timeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(this::close);
  }

  /** Fails every command that is unsent or unanswered. */
  @Override
  public void close() {
    connection.completeExceptionally(
        new TimeoutException("Redis did not accept a connection in time"));
    connection.thenAccept(Wire::close);
  }
}
