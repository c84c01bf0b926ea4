package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import io.lettuce.core.AbstractRedisAsyncCommands;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Lettuce's asynchronous API, on one connection of our own from the factory's client.
 *
 * <p>Left to itself Lettuce waits 60 s for a silent server, buffers without bound meanwhile, and
 * pauses up to 30 s between reconnects. Our own connection we can simply replace.
 */
final class LettuceCommands implements Commands {

  /** An attempt on a frozen server blocks for 60 s, and a new one starts every second. */
  private static final int MAX_CONNECTING = 64;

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
            Wire.arguments().add(script).add(keys.size()).addKeys(keys).addValues(arguments));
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
            Wire.arguments()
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

  @Override
  public void soon(Runnable task) {
    link().soon(task);
  }

  private LettuceLink link() {
    LettuceLink link = current.get();
    if (link != null && (closed || link.isUsable())) {
      return link;
    }
    boolean afterTrouble = link != null;
    LettuceLink next =
        new LettuceLink(() -> connector.submit(() -> connect(afterTrouble)), timeout);
    if (!current.compareAndSet(link, next)) {
      return link();
    }

    if (link != null) {
      link.retire();
    }
    return next;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A refresh that fails leaves the old map.
  private Wire connect(boolean afterTrouble) {
    AbstractRedisClient client = factory.getRequiredNativeClient();
    if (client instanceof RedisClusterClient cluster) {
      if (afterTrouble) {
        cluster.refreshPartitionsAsync();
      }
      return new ClusterWire(cluster.connect(ByteArrayCodec.INSTANCE), timeout);
    }
    StatefulRedisConnection<byte[], byte[]> own;
    try {
      own = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
    } catch (IllegalStateException clientHasNoAddress) {
      return shared();
    }
    if (factory.getClientConfiguration().getReadFrom().isPresent() && isReplica(own)) {
      Wire.closeQuietly(own);
      return shared();
    }
    return new ServerWire(own, timeout, () -> Wire.closeQuietly(own));
  }

  /** With {@code read-from}, the host may be any node. Lettuce too finds the master by INFO. */
  private static boolean isReplica(StatefulRedisConnection<byte[], byte[]> own) {
    try {
      return own.sync().info("replication").contains("role:slave");
    } catch (RedisException unknown) {
      return false;
    }
  }

  /** For a set-up in which only the factory knows where the master is. */
  @SuppressWarnings("unchecked")
  private Wire shared() {
    RedisConnection shared = factory.getConnection();
    var connection =
        ((AbstractRedisAsyncCommands<byte[], byte[]>) shared.getNativeConnection()).getConnection();
    return new ServerWire(
        (StatefulRedisConnection<byte[], byte[]>) connection, timeout, shared::close);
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
