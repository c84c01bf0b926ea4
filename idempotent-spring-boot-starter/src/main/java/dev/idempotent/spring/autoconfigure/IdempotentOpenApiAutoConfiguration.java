package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Guarded endpoints in springdoc's document. */
@AutoConfiguration
public final class IdempotentOpenApiAutoConfiguration {

  IdempotentOpenApiAutoConfiguration() {}
}
