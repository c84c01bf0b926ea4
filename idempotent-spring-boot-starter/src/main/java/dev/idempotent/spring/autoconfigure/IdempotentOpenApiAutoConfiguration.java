package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.openapi.GuardedOperations;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Guarded endpoints in springdoc's document. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(name = "org.springdoc.core.customizers.GlobalOperationCustomizer")
public final class IdempotentOpenApiAutoConfiguration {

  IdempotentOpenApiAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean(name = "idempotentOpenApiCustomizer")
  GuardedOperations idempotentOpenApiCustomizer(
      Policies policies, IdempotentProperties properties) {
    return new GuardedOperations(policies, properties);
  }
}
