package dev.idempotent.spring.internal.redis;

import dev.idempotent.spring.internal.compat.LibraryMember;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Sends commands in batches. Callers queue them from any thread, and the connection's event loop
 * writes all that are queued with one system call, where Lettuce would make one for each. A command
 * that comes alone waits no longer than it would anyway.
 */
final class SharedFlush implements Consumer<AsyncCommand<byte[], byte[], ?>> {

  /** Past this many, Redis may as well start on them while the event loop hands out replies. */
  private static final int FULL_BATCH = 8;

  private static final boolean CAN_BATCH =
      LibraryMember.NETTY_EVENT_LOOP.isPresentElseWarn("callers send their own Redis commands");

  private final StatefulRedisConnection<byte[], byte[]> connection;
  private final Gathering<RedisCommand<byte[], byte[], ?>> commands = new Gathering<>();
  private final AtomicInteger queued = new AtomicInteger();
  private volatile Executor eventLoop = Runnable::run;

  @SuppressWarnings("FutureReturnValueIgnored") // Without its reply, callers flush for themselves.
  SharedFlush(StatefulRedisConnection<byte[], byte[]> connection) {
    this.connection = connection;
    if (!CAN_BATCH) {
      return;
    }
    // Lettuce does not tell which event loop serves a connection, but reads replies on it.
    StatusOutput<byte[], byte[]> reply =
        new StatusOutput<>(ByteArrayCodec.INSTANCE) {
          @Override
          public void set(ByteBuffer pong) {
            if (LibraryMember.NETTY_EVENT_LOOP.call(null) instanceof Executor current) {
              eventLoop = current;
            }
          }
        };
    connection
        .async()
        .dispatch(CommandType.PING, reply, new CommandArgs<>(ByteArrayCodec.INSTANCE));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The sender has the command's own future.
  public void accept(AsyncCommand<byte[], byte[], ?> command) {
    command.thenRun(this::flushIfFull);
    queued.incrementAndGet();
    if (commands.add(command)) {
      onEventLoop(this::flush);
    }
  }

  void onEventLoop(Runnable task) {
    try {
      eventLoop.execute(task);
    } catch (RejectedExecutionException clientHasShutDown) {
      task.run();
    }
  }

  private void flushIfFull() {
    if (queued.get() >= FULL_BATCH) {
      flush();
    }
  }

  private void flush() {
    queued.set(0);
    List<RedisCommand<byte[], byte[], ?>> batch = commands.take();
    try {
      if (!batch.isEmpty()) {
        OwnCommands.write(() -> connection.dispatch(batch));
      }
    } catch (RuntimeException failure) {
      batch.forEach(command -> command.completeExceptionally(failure));
    }
  }
}
