package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.classpath.RedisSideEffects;
import dev.idempotent.spring.internal.run.EnvelopeCheck;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/** Warnings about the application around the guard: its caches, its health and its envelopes. */
@AutoConfiguration
@Import({RedisSideEffects.class, EnvelopeCheck.class})
public final class IdempotentWarningsAutoConfiguration {
  IdempotentWarningsAutoConfiguration() {}
}
