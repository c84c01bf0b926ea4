package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.aspect.ReplayCodecs;
import dev.idempotent.spring.config.IdempotentProperties;
import dev.idempotent.spring.replay.StoredResults;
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
