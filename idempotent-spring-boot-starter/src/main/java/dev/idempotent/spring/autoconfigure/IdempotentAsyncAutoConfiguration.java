package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Asynchronous return types. */
@AutoConfiguration
public final class IdempotentAsyncAutoConfiguration {

  IdempotentAsyncAutoConfiguration() {}
}
