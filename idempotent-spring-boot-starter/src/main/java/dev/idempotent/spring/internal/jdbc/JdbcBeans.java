package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.store.IdempotencyStore;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The durable row and the JDBC store. */
@Import({Databases.class, DurableRecords.class, OperationRecords.class})
public final class JdbcBeans {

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
