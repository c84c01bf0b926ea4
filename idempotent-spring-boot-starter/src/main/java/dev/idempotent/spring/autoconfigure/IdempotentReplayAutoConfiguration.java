package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/** Replay of method results. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
public final class IdempotentReplayAutoConfiguration {

  IdempotentReplayAutoConfiguration() {}

  @Bean
  StoredResults idempotentStoredResults(BeanFactory beans, IdempotentProperties properties) {
    return new StoredResults(beans, (int) properties.http().maxStoredResponse().toBytes());
  }
}
