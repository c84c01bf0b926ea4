package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import io.lettuce.core.AbstractRedisAsyncCommands;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * One connection, from the attempt to open it until it is found broken or silent. {@link
 * LettuceCommands} sends on it from any thread, and replaces it once it is no longer usable.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the senders of commands.
final class LettuceLink {

  /** While Redis refuses connections, this is the pause between attempts. */
  private static final long SHORTEST_LIFE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final CompletableFuture<Connection> connection = new CompletableFuture<>();
  private final long createdAt = System.nanoTime();
  private final Duration timeout;
  // Only one command at a time is timed: Redis answers in order, so if that is late, all are.
  private volatile Probe probe = new Probe(connection, createdAt);
  private volatile boolean demoted;

  LettuceLink(Duration timeout) {
    this.timeout = timeout;
  }

  void open(LettuceConnectionFactory factory, BlockingPool connector, boolean afterTrouble) {
    connector
        .submit(() -> connect(factory, afterTrouble))
        .whenComplete(
            (opened, failure) -> {
              if (failure != null) {
                connection.completeExceptionally(failure);
              } else if (!connection.complete(opened)) {
                opened.close.run();
              }
            });
  }

  /** Sends a command whose reply is a string or nil. */
  CompletableFuture<byte @Nullable []> send(
      CommandType type, CommandArgs<byte[], byte[]> arguments) {
    AsyncCommand<byte[], byte[], byte @Nullable []> reply =
        new AsyncCommand<>(new Command<>(type, new Reply(), arguments));
    Connection open = opened();
    if (open != null) {
      open.dispatch.accept(reply);
    } else {
      connection.whenComplete(
          (late, failure) -> {
            if (failure == null) {
              late.dispatch.accept(reply);
            } else {
              reply.completeExceptionally(failure);
            }
          });
    }
    if (probe.reply.isDone()) {
      probe = new Probe(reply, System.nanoTime());
    }
    return reply;
  }

  boolean isUsable() {
    Connection open = opened();
    if (open != null && open.sharded) {
      // One silent node says nothing of the others.
      return open.isOpen.getAsBoolean();
    }
    long now = System.nanoTime();
    Probe oldest = probe;
    if (!oldest.reply.isDone() && now - oldest.sentAt > timeout.toNanos()) {
      return false;
    }
    boolean broken =
        demoted
            || connection.isCompletedExceptionally()
            || (open != null && !open.isOpen.getAsBoolean());
    return !broken || now - createdAt < SHORTEST_LIFE_NANOS;
  }

  private @Nullable Connection opened() {
    return connection.isDone() && !connection.isCompletedExceptionally() ? connection.join() : null;
  }

  /** Closes the connection once nobody can still be waiting for a reply on it. */
  void retire() {
    CompletableFuture.delayedExecutor(timeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(this::close);
  }

  /** Fails every command that is unsent or unanswered. */
  void close() {
    connection.completeExceptionally(
        new TimeoutException("Redis did not accept a connection in time"));
    connection.thenAccept(opened -> opened.close.run());
  }

  private static Connection connect(LettuceConnectionFactory factory, boolean afterTrouble) {
    AbstractRedisClient client = factory.getRequiredNativeClient();
    if (client instanceof RedisClusterClient cluster) {
      if (afterTrouble) {
        cluster.refreshPartitionsAsync();
      }
      StatefulRedisClusterConnection<byte[], byte[]> own = cluster.connect(ByteArrayCodec.INSTANCE);
      ClusterWatch watch = new ClusterWatch(own);
      return new Connection(own::dispatch, true, watch::inTouch, watch::close);
    }
    try {
      StatefulRedisConnection<byte[], byte[]> own =
          ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
      return new Connection(new SharedFlush(own), false, own::isOpen, () -> closeQuietly(own));
    } catch (IllegalStateException clientHasNoAddress) {
      return shared(factory);
    }
  }

  /**
   * The factory closes all its client's connections when it stops, and Lettuce warns of a second
   * close.
   */
  static void closeQuietly(StatefulConnection<?, ?> own) {
    if (!((RedisChannelHandler<?, ?>) own).isClosed()) {
      own.closeAsync();
    }
  }

  /** With a static list of master and replicas, only the factory knows where to connect. */
  @SuppressWarnings("unchecked")
  private static Connection shared(LettuceConnectionFactory factory) {
    RedisConnection shared = factory.getConnection();
    return new Connection(
        ((AbstractRedisAsyncCommands<byte[], byte[]>) shared.getNativeConnection()).getConnection()
            ::dispatch,
        false,
        () -> true,
        shared::close);
  }

  /** Notices a master that has become a replica. */
  private final class Reply extends ValueOutput<byte[], byte[]> {
    Reply() {
      super(ByteArrayCodec.INSTANCE);
    }

    @Override
    public void setError(ByteBuffer message) {
      super.setError(message);
      if (String.valueOf(getError()).contains("READONLY")) {
        demoted = true;
      }
    }
  }

  private record Connection(
      Consumer<AsyncCommand<byte[], byte[], ?>> dispatch,
      boolean sharded,
      BooleanSupplier isOpen,
      Runnable close) {}

  private record Probe(CompletableFuture<?> reply, long sentAt) {}
}
