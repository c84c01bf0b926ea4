package dev.idempotent.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/** The database record and the JDBC store. */
@AutoConfiguration
public final class IdempotentJdbcAutoConfiguration {

  IdempotentJdbcAutoConfiguration() {}
}
