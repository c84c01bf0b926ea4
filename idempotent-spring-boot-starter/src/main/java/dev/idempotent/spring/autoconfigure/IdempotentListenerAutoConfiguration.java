package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.messaging.MessagingBeans;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Message listeners. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@Import(MessagingBeans.class)
public final class IdempotentListenerAutoConfiguration {
  IdempotentListenerAutoConfiguration() {}
}
