package dev.idempotent.spring.internal.redis;

import dev.idempotent.spring.internal.compat.LibraryMember;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** The little that the store asks of a Redis client. No method blocks. */
interface Commands extends AutoCloseable {

  static Commands of(RedisConnectionFactory factory, Duration timeout) {
    boolean lettucePresent =
        ClassUtils.isPresent("io.lettuce.core.RedisClient", Commands.class.getClassLoader());
    return lettucePresent
            && factory instanceof LettuceConnectionFactory lettuce
            && (!lettuce.isClusterAware()
                || LibraryMember.LETTUCE_SET_SLOTS.isPresentElseWarn(
                    "the Redis store uses Spring Data's blocking API"))
        ? new LettuceCommands(lettuce, timeout)
        : new BlockingCommands(factory, timeout);
  }

  /** Returns what the server or the client has said, whatever Spring has wrapped it in. */
  static String messageOf(Throwable failure) {
    return String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
  }

  /** Runs a script that returns a string or nil. */
  CompletableFuture<byte @Nullable []> eval(
      byte[] script, List<byte[]> keys, List<byte[]> arguments);

  /** The same for a call that has been admitted, ahead of new work where commands queue here. */
  default CompletableFuture<byte @Nullable []> evalUrgent(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    return eval(script, keys, arguments);
  }

  /** Runs the task as late as that costs nothing, so that more work can gather for it. */
  default void soon(Runnable task) {
    task.run();
  }

  /** Returns whether the client has {@code SET NX GET}, and the server has not refused it. */
  default boolean hasSetIfAbsentAndGet() {
    return false;
  }

  /** Runs {@code SET key value NX PX ttl GET}, which came with Redis 7. */
  default CompletableFuture<byte @Nullable []> setIfAbsentAndGet(
      byte[] key, byte[] value, Duration ttl) {
    throw new UnsupportedOperationException();
  }

  @Override
  void close();
}
