package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Lettuce's asynchronous API, on one connection of our own from the factory's client.
 *
 * <p>Left to itself Lettuce waits 60 s for a silent server, buffers without bound meanwhile, and
 * pauses up to 30 s between reconnects. Our own connection we can simply replace.
 */
final class LettuceCommands implements Commands {

  /** An attempt on a frozen server blocks for 60 s, and by default a new one starts every 2 s. */
  private static final int MAX_CONNECTING = 32;

  private final LettuceConnectionFactory factory;
  private final Duration timeout;
  private final BlockingPool connector;
  private final AtomicReference<@Nullable LettuceLink> current = new AtomicReference<>();
  private volatile boolean hasSetIfAbsentAndGet = true;
  private volatile boolean closed;

  LettuceCommands(LettuceConnectionFactory factory, Duration timeout) {
    this.factory = factory;
    this.timeout = timeout;
    this.connector = new BlockingPool("idempotent-redis-connect", MAX_CONNECTING, timeout);
  }

  @Override
  public CompletableFuture<byte @Nullable []> eval(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    return link()
        .send(
            CommandType.EVAL,
            arguments().add(script).add(keys.size()).addKeys(keys).addValues(arguments));
  }

  @Override
  public boolean hasSetIfAbsentAndGet() {
    return hasSetIfAbsentAndGet;
  }

  @Override
  public CompletableFuture<byte @Nullable []> setIfAbsentAndGet(
      byte[] key, byte[] value, Duration ttl) {
    return link()
        .send(
            CommandType.SET,
            arguments()
                .addKey(key)
                .addValue(value)
                .add("NX")
                .add("PX")
                .add(ttl.toMillis())
                .add(CommandType.GET))
        .whenComplete(
            (previous, failure) -> {
              if (failure != null
                  && NestedExceptionUtils.getMostSpecificCause(failure)
                      instanceof RedisCommandExecutionException refusal
                  && String.valueOf(refusal.getMessage()).startsWith("ERR")) {
                hasSetIfAbsentAndGet = false;
              }
            });
  }

  private static CommandArgs<byte[], byte[]> arguments() {
    return new CommandArgs<>(ByteArrayCodec.INSTANCE);
  }

  private LettuceLink link() {
    LettuceLink link = current.get();
    if (link != null && (closed || link.isUsable())) {
      return link;
    }
    LettuceLink next = new LettuceLink(timeout);
    if (!current.compareAndSet(link, next)) {
      return link();
    }
    next.open(factory, connector, link != null);
    if (link != null) {
      link.retire();
    }
    return next;
  }

  @Override
  public void close() {
    closed = true;
    connector.close();
    LettuceLink link = current.get();
    if (link != null) {
      link.close();
    }
  }
}
