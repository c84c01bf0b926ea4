package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** Replay of method results. */
@AutoConfiguration
public final class IdempotentReplayAutoConfiguration {

  IdempotentReplayAutoConfiguration() {}
}
