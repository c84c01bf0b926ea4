package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Kafka and RabbitMQ listeners. */
@AutoConfiguration
public final class IdempotentListenerAutoConfiguration {

  IdempotentListenerAutoConfiguration() {}
}
