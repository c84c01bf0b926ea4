package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Metrics, events and the actuator endpoint. */
@AutoConfiguration
public final class IdempotentOperationsAutoConfiguration {

  IdempotentOperationsAutoConfiguration() {}
}
