package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** The in-memory store, only where it is asked for. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@ConditionalOnProperty(name = "idempotent.store", havingValue = "memory")
public final class IdempotentMemoryAutoConfiguration {

  IdempotentMemoryAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean(IdempotencyStore.class)
  InMemoryIdempotencyStore idempotentMemoryStore() {
    LogFactory.getLog(IdempotentMemoryAutoConfiguration.class)
        .warn(
            "idempotent.store is memory: keys are lost on restart, and other instances do not see them");
    return new InMemoryIdempotencyStore();
  }
}
