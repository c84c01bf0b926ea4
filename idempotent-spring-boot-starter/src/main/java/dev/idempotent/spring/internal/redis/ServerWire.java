package dev.idempotent.spring.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A connection to one Redis server. It notices when that falls silent or becomes a replica. */
final class ServerWire implements Wire {

  private final StatefulRedisConnection<byte[], byte[]> connection;
  private final SharedFlush sender;
  private final Duration timeout;
  private final Runnable close;

  // Only one command at a time is timed: Redis answers in order, so if that is late, all are.
  private volatile Timed timed = new Timed(completedFuture(null), 0);
  private volatile boolean demoted;

  ServerWire(StatefulRedisConnection<byte[], byte[]> connection, Duration timeout, Runnable close) {
    this.connection = connection;
    this.sender = new SharedFlush(connection);
    this.timeout = timeout;
    this.close = close;
  }

  @Override
  public CompletableFuture<byte @Nullable []> send(
      CommandType type, CommandArgs<byte[], byte[]> arguments) {
    AsyncCommand<byte[], byte[], byte @Nullable []> reply =
        new AsyncCommand<>(new Command<>(type, new Reply(), arguments));
    Timed last = timed;
    if (last.reply.isDone()) {
      timed = new Timed(reply, last.isUnanswered() ? last.since : System.nanoTime());
    }
    sender.accept(reply);
    return reply;
  }

  @Override
  public void soon(Runnable task) {
    sender.onEventLoop(task);
  }

  @Override
  public boolean isUsable() {
    return !demoted && connection.isOpen() && !isSilentFor(timeout);
  }

  boolean isSilentFor(Duration limit) {
    Timed last = timed;
    return last.isUnanswered() && System.nanoTime() - last.since > limit.toNanos();
  }

  /** Makes sure that the server has something to answer, which ends its silence. */
  @SuppressWarnings("FutureReturnValueIgnored") // Only its arrival matters.
  void ping() {
    if (timed.reply.isDone()) {
      send(CommandType.PING, Wire.arguments());
    }
  }

  boolean isClosed() {
    return ((RedisChannelHandler<?, ?>) connection).isClosed();
  }

  @Override
  public void close() {
    close.run();
  }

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

  private record Timed(CompletableFuture<?> reply, long since) {

    /** Lettuce's own time-out ends a command although the server has said nothing. */
    boolean isUnanswered() {
      return !reply.isDone()
          || (reply.isCompletedExceptionally()
              && reply
                  .handle((value, failure) -> failure instanceof RedisCommandTimeoutException)
                  .join());
    }
  }
}
