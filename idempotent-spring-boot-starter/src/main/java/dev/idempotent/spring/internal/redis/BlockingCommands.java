package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Any client, such as Jedis or Redisson, through Spring Data's blocking API. */
final class BlockingCommands implements Commands {

  private static final int THREADS = 16;
  private static final boolean JEDIS_PRESENT =
      ClassUtils.isPresent("redis.clients.jedis.Jedis", BlockingCommands.class.getClassLoader());

  private final RedisConnectionFactory factory;
  private final BlockingPool pool;

  BlockingCommands(RedisConnectionFactory factory, Duration timeout) {
    this.factory = factory;
    this.pool = new BlockingPool("idempotent-redis", THREADS, timeout);
  }

  @Override
  public CompletableFuture<byte @Nullable []> eval(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    byte[][] all = Stream.concat(keys.stream(), arguments.stream()).toArray(byte[][]::new);
    return pool.submit(
        () -> {
          try (RedisConnection connection = factory.getConnection()) {
            return connection
                .scriptingCommands()
                .<byte[]>eval(script, ReturnType.VALUE, keys.size(), all);
          }
        });
  }

  /**
   * Spring Data pipelines scripts only for Jedis without a cluster. Else the threads share them.
   */
  @Override
  public List<CompletableFuture<byte @Nullable []>> evalEach(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    if (!(JEDIS_PRESENT
        && factory instanceof JedisConnectionFactory jedis
        && !jedis.isRedisClusterAware())) {
      return Commands.super.evalEach(script, keys, arguments);
    }
    CompletableFuture<List<?>> replies = pool.submit(() -> pipelined(script, keys, arguments));
    return IntStream.range(0, keys.size())
        .mapToObj(i -> replies.<byte @Nullable []>thenApply(all -> (byte[]) all.get(i)))
        .toList();
  }

  private List<?> pipelined(byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    try (RedisConnection connection = factory.getConnection()) {
      connection.openPipeline();
      for (byte[] key : keys) {
        byte[][] all = Stream.concat(Stream.of(key), arguments.stream()).toArray(byte[][]::new);
        connection.scriptingCommands().eval(script, ReturnType.VALUE, 1, all);
      }
      List<?> replies = connection.closePipeline();
      Assert.state(replies.size() == keys.size(), "The client has left replies out of a pipeline");
      return replies;
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
