package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;

/** Any client, such as Jedis or Redisson, through Spring Data's blocking API. */
final class BlockingCommands implements Commands {

  private static final int THREADS = 16;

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

  @Override
  public void close() {
    pool.close();
  }
}
