package dev.idempotent.spring.internal.redis;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An open Lettuce connection, to one server or to a cluster. Any thread may use it. */
interface Wire {

  /** Sends a command whose reply is a string or nil. */
  CompletableFuture<byte @Nullable []> send(
      CommandType type, CommandArgs<byte[], byte[]> arguments);

  /** Runs the task just before the next commands are written. */
  void soon(Runnable task);

  /** Returns false once another connection would do better. */
  boolean isUsable();

  void close();

  static CommandArgs<byte[], byte[]> arguments() {
    return new CommandArgs<>(ByteArrayCodec.INSTANCE);
  }

  /**
   * The factory closes its client's connections when it stops, and Lettuce warns of a second close.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the close.
  static void closeQuietly(StatefulConnection<?, ?> own) {
    if (!((RedisChannelHandler<?, ?>) own).isClosed()) {
      own.closeAsync();
    }
  }
}
