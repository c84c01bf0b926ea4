package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.ReplayCodecs;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Replay of method results. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
public final class IdempotentReplayAutoConfiguration {

  IdempotentReplayAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  ReplayCodecs idempotentReplayCodecs(BeanFactory beans, IdempotentProperties properties) {
    return new StoredResults(beans, (int) properties.http().maxStoredResponse().toBytes());
  }
}
