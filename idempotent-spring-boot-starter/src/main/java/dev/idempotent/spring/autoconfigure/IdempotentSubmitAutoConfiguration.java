package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Repeat submits, one-time tokens and debouncing. */
@AutoConfiguration
public final class IdempotentSubmitAutoConfiguration {

  IdempotentSubmitAutoConfiguration() {}
}
