package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.observability.ObservabilityBeans;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Meters, spans, events, the actuator endpoint and the eviction warning. */
@AutoConfiguration(
    afterName = {
      "dev.idempotent.spring.autoconfigure.IdempotentRedisAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration",
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration"
    })
@ConditionalOnIdempotentEnabled
@Import(ObservabilityBeans.class)
public final class IdempotentOperationsAutoConfiguration {
  IdempotentOperationsAutoConfiguration() {}
}
