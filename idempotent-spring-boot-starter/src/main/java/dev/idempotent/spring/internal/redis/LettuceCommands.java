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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Lettuce's asynchronous API, on a connection of our own from the factory's client.
 *
 * <p>Left to itself Lettuce waits 60 s for a silent server, buffers without bound meanwhile, and
 * pauses up to 30 s between reconnects. Our own connection we can simply replace.
 */
final class LettuceCommands implements Commands {

  /** An attempt on a frozen server blocks for 60 s, and a new one starts every second. */
  private static final int MAX_CONNECTING = 64;

  /**
   * Behind so many unanswered commands, renewals and completions take a connection of their own.
   */
  private static final int BACKLOG = 256;

  private final LettuceConnectionFactory factory;
  private final Duration timeout;
  private final BlockingPool connector;
  private final AtomicReference<@Nullable LettuceLink> usual = new AtomicReference<>();
  private final AtomicReference<@Nullable LettuceLink> bypass = new AtomicReference<>();
  private final AtomicInteger unanswered = new AtomicInteger();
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
    unanswered.incrementAndGet();
    return eval(link(usual), script, keys, arguments)
        .whenComplete((reply, failure) -> unanswered.decrementAndGet());
  }

  @Override
  public CompletableFuture<byte @Nullable []> evalUrgent(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    return eval(link(unanswered.get() > BACKLOG ? bypass : usual), script, keys, arguments);
  }

  private static CompletableFuture<byte @Nullable []> eval(
      Wire wire, byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    return wire.send(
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
    unanswered.incrementAndGet();
    return link(usual)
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
              unanswered.decrementAndGet();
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
    link(usual).soon(task);
  }

  private LettuceLink link(AtomicReference<@Nullable LettuceLink> current) {
    LettuceLink link = current.get();
    if (link != null && (closed || link.isUsable())) {
      return link;
    }
    boolean afterTrouble = link != null;
    LettuceLink next =
        new LettuceLink(() -> connector.submit(() -> connect(afterTrouble)), timeout);
    if (!current.compareAndSet(link, next)) {
      return link(current);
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
    Stream.of(usual, bypass)
        .flatMap(link -> Stream.ofNullable(link.get()))
        .forEach(LettuceLink::close);
  }
}
