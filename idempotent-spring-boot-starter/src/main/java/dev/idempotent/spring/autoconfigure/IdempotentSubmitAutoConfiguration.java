package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.submit.SubmitBeans;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Repeat submits, one-time tokens and debouncing. */
@AutoConfiguration
@Import(SubmitBeans.class)
public final class IdempotentSubmitAutoConfiguration {
  IdempotentSubmitAutoConfiguration() {}
}
