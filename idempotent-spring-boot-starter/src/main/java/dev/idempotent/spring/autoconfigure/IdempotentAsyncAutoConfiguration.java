package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.run.OutermostAdvice;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Guarded methods under Spring's {@code @Async} and {@code @Retryable}. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@Import(OutermostAdvice.class)
public final class IdempotentAsyncAutoConfiguration {
  IdempotentAsyncAutoConfiguration() {}
}
