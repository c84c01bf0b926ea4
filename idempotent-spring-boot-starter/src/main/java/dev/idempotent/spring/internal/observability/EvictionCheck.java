package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.BlockingPool;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Warns at start-up if Redis may drop live keys to make room. */
@ConditionalOnClass(RedisConnectionFactory.class)
@ConditionalOnBean(name = "idempotentRedisStore")
final class EvictionCheck implements ApplicationRunner {

  private static final Log LOG = LogFactory.getLog(EvictionCheck.class);
  private static final String POLICY = "maxmemory_policy";

  private final RedisConnectionFactory factory;
  private final Guard guard;
  private final String prefix;

  EvictionCheck(RedisConnectionFactory factory, Guard guard, IdempotentProperties properties) {
    this.factory = factory;
    this.guard = guard;
    this.prefix = properties.keyPrefix();
  }

  /** Holds start-up for a second at most; a slower answer is logged when it comes. */
  @Override
  public void run(ApplicationArguments arguments) {
    BlockingPool thread = new BlockingPool("idempotent-eviction-check", 1, Duration.ofMinutes(1));
    // Unlike the guard, the factory would wait a minute for a silent server, holding its lock.
    guard
        .find(prefix)
        .thenCompose(answered -> thread.submit(this::askPolicy))
        .thenAccept(policy -> policy.ifPresent(EvictionCheck::warn))
        .whenComplete((done, failure) -> thread.close())
        .exceptionally(
            failure -> {
              LOG.debug("Redis does not tell its eviction policy", failure);
              return null;
            })
        .completeOnTimeout(null, 1, TimeUnit.SECONDS)
        .join();
  }

  /** Hosted servers that refuse CONFIG mostly answer INFO. */
  private Optional<String> askPolicy() {
    try (RedisConnection connection = factory.getConnection()) {
      return Optional.ofNullable(connection.serverCommands().info("memory"))
          .flatMap(EvictionCheck::evictingPolicy);
    }
  }

  /** On a cluster, each name starts with its node's address. */
  static Optional<String> evictingPolicy(Properties info) {
    return info.stringPropertyNames().stream()
        .filter(name -> name.endsWith(POLICY))
        .filter(name -> !"0".equals(info.getProperty(name.replace(POLICY, "maxmemory"))))
        .map(info::getProperty)
        .filter(policy -> policy.startsWith("allkeys-") || policy.startsWith("volatile-"))
        .findAny();
  }

  private static void warn(String policy) {
    LOG.warn(
        "Redis's maxmemory-policy is "
            + policy
            + ": when memory is full it drops live keys, and their duplicates run. Set it to noeviction, or use durable = true where that must not happen.");
  }
}
