package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.http.HeaderBeans;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** The Idempotency-Key header, and its part on Spring MVC. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@Import(HeaderBeans.class)
public final class IdempotentHeaderAutoConfiguration {
  IdempotentHeaderAutoConfiguration() {}
}
