package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** The guard on WebFlux. */
@AutoConfiguration
public final class IdempotentWebFluxAutoConfiguration {

  IdempotentWebFluxAutoConfiguration() {}
}
