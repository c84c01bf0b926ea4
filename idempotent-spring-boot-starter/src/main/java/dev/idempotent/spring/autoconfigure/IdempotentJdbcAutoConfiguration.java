package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.jdbc.Databases;
import dev.idempotent.spring.internal.jdbc.DurableAdvice;
import dev.idempotent.spring.internal.jdbc.DurableRecords;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.store.IdempotencyStore;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.SingletonSupplier;

/** The database record and the JDBC store. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(JdbcTemplate.class)
@ConditionalOnBean(DataSource.class)
public final class IdempotentJdbcAutoConfiguration {

  IdempotentJdbcAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Databases idempotentDatabases(IdempotentProperties properties) {
    return new Databases(properties);
  }

  @Bean
  @ConditionalOnMissingBean
  DurableRecords idempotentDurableRecords(
      Databases databases, IdempotentProperties properties, BeanFactory beans) {
    return new DurableRecords(databases, properties, beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  @ConditionalOnMissingBean
  static DurableAdvice idempotentDurableAdvice(ObjectProvider<DurableRecords> records) {
    return new DurableAdvice(SingletonSupplier.of(records::getObject));
  }

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnProperty(name = "idempotent.store", havingValue = "jdbc")
  IdempotencyStore idempotentJdbcStore(
      Databases databases, ObjectProvider<DataSource> application, BeanFactory beans) {
    return beans.containsBean(Databases.STORE_DATA_SOURCE)
        ? databases.store(beans.getBean(Databases.STORE_DATA_SOURCE, DataSource.class), true)
        : databases.store(application.getObject(), false);
  }
}
