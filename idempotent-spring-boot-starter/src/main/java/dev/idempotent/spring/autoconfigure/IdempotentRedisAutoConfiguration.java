package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.redis.OwnCommands;
import dev.idempotent.spring.internal.redis.RedisIdempotencyStore;
import dev.idempotent.store.IdempotencyStore;
import io.micrometer.observation.ObservationPredicate;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The Redis store, which is the default. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
      "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
    })
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(RedisConnectionFactory.class)
@ConditionalOnBean(RedisConnectionFactory.class)
@ConditionalOnProperty(name = "idempotent.store", havingValue = "redis", matchIfMissing = true)
public final class IdempotentRedisAutoConfiguration {

  IdempotentRedisAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean(IdempotencyStore.class)
  RedisIdempotencyStore idempotentRedisStore(
      RedisConnectionFactory factory, IdempotentProperties properties) {
    return new RedisIdempotencyStore(factory, properties.storeTimeout());
  }

  @ConditionalOnClass(ObservationPredicate.class)
  static final class Tracing {

    @Bean
    ObservationPredicate idempotentCommandsHaveNoSpans() {
      return (name, context) -> !OwnCommands.areBeingWritten();
    }
  }
}
