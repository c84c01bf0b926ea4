package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.jdbc.JdbcBeans;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.steps.StepBeans;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;

/** The database record, resumable operations and the JDBC store. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(JdbcTemplate.class)
@ConditionalOnBean(DataSource.class)
@Import({JdbcBeans.class, StepBeans.class})
public final class IdempotentJdbcAutoConfiguration {
  IdempotentJdbcAutoConfiguration() {}
}
