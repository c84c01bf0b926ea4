package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.messaging.MessagingBeans;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Import;

/** Kafka and RabbitMQ listeners. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(name = "org.springframework.messaging.Message")
@Import(MessagingBeans.class)
public final class IdempotentListenerAutoConfiguration {
  IdempotentListenerAutoConfiguration() {}
}
