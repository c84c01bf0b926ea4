package dev.idempotent.spring.internal.redis;

import dev.idempotent.internal.guard.BlockingPool;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisPipelineException;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Any client, such as Jedis or Redisson, through Spring Data's blocking API. */
final class BlockingCommands implements Commands {

  private static final int THREADS = 16;

  /**
   * Each takes a whole pipeline, and they leave half of Jedis's default pool to the application.
   */
  private static final int PIPELINING_THREADS = 4;

  private static final boolean JEDIS_PRESENT =
      ClassUtils.isPresent("redis.clients.jedis.Jedis", BlockingCommands.class.getClassLoader());

  private final RedisConnectionFactory factory;
  private final boolean pipelines;
  private final BlockingPool pool;
  private final Gathering<Script> ordinary = new Gathering<>();
  private final Gathering<Script> urgent = new Gathering<>();

  BlockingCommands(RedisConnectionFactory factory, Duration timeout) {
    this.factory = factory;
    // Spring Data pipelines scripts only for Jedis without a cluster.
    this.pipelines =
        JEDIS_PRESENT
            && factory instanceof JedisConnectionFactory jedis
            && !jedis.isRedisClusterAware();
    this.pool =
        new BlockingPool("idempotent-redis", pipelines ? PIPELINING_THREADS : THREADS, timeout);
  }

  @Override
  public CompletableFuture<byte @Nullable []> eval(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    Script call = new Script(script, keys, arguments);
    return pipelines ? gather(call, ordinary, pool::submit) : pool.submit(() -> alone(call));
  }

  @Override
  public CompletableFuture<byte @Nullable []> evalUrgent(
      byte[] script, List<byte[]> keys, List<byte[]> arguments) {
    Script call = new Script(script, keys, arguments);
    return pipelines
        ? gather(call, urgent, pool::submitUrgent)
        : pool.submitUrgent(() -> alone(call));
  }

  private byte @Nullable [] alone(Script script) {
    try (RedisConnection connection = factory.getConnection()) {
      return script.runOn(connection);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each script has a future of its own.
  private CompletableFuture<byte @Nullable []> gather(
      Script script,
      Gathering<Script> lane,
      Function<Supplier<Boolean>, CompletableFuture<Boolean>> submit) {
    if (lane.add(script)) {
      submit
          .apply(() -> answer(lane.take()))
          .exceptionally(
              refused -> {
                lane.take().forEach(unsent -> unsent.reply.completeExceptionally(refused));
                return false;
              });
    }
    return script.reply;
  }

  /** The result is only there for the pool, which takes a supplier. */
  private boolean answer(List<Script> scripts) {
    try {
      List<?> replies =
          scripts.size() == 1
              ? Collections.singletonList(alone(scripts.get(0)))
              : pipelined(scripts);
      for (int i = 0; i < scripts.size(); i++) {
        if (replies.get(i) instanceof Throwable refusal) {
          scripts.get(i).reply.completeExceptionally(refusal);
        } else {
          scripts.get(i).reply.complete((byte[]) replies.get(i));
        }
      }
      return true;
    } catch (RuntimeException failure) {
      scripts.forEach(script -> script.reply.completeExceptionally(failure));
      return false;
    }
  }

  private List<?> pipelined(List<Script> scripts) {
    try (RedisConnection connection = factory.getConnection()) {
      connection.openPipeline();
      scripts.forEach(script -> script.runOn(connection));
      List<?> replies = connection.closePipeline();
      Assert.state(
          replies.size() == scripts.size(), "The client has left replies out of a pipeline");
      return replies;
    } catch (RedisPipelineException someFailed) {
      if (someFailed.getPipelineResult().size() != scripts.size()) {
        throw someFailed;
      }
      return someFailed.getPipelineResult();
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private static final class Script {
    final CompletableFuture<byte @Nullable []> reply = new CompletableFuture<>();
    private final byte[] source;
    private final int keyCount;
    private final byte[][] keysAndArguments;

    Script(byte[] source, List<byte[]> keys, List<byte[]> arguments) {
      this.source = source;
      this.keyCount = keys.size();
      this.keysAndArguments =
          Stream.concat(keys.stream(), arguments.stream()).toArray(byte[][]::new);
    }

    byte @Nullable [] runOn(RedisConnection connection) {
      return connection
          .scriptingCommands()
          .eval(source, ReturnType.VALUE, keyCount, keysAndArguments);
    }
  }
}
