package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** The Idempotency-Key header on Spring MVC. */
@AutoConfiguration
public final class IdempotentHeaderAutoConfiguration {

  IdempotentHeaderAutoConfiguration() {}
}
