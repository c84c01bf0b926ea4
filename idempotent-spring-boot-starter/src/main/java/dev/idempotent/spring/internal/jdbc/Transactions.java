package dev.idempotent.spring.internal.jdbc;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.idempotent.spring.internal.run.BlockingStyle;
import dev.idempotent.spring.internal.run.MethodTransaction;
import java.sql.Connection;
import java.util.Objects;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the transaction in which a durable method writes. */
final class Transactions {

  private static final Set<Integer> MAY_HAVE_NONE =
      Set.of(PROPAGATION_SUPPORTS, PROPAGATION_NOT_SUPPORTED, PROPAGATION_NEVER);

  private Transactions() {}

  /** Returns where the method commits; an {@link IllegalArgumentException} refuses the method. */
  static DataSource dataSourceOf(MethodTransaction transaction, BeanFactory beans) {
    if (BlockingStyle.endsLater(transaction.method())) {
      throw new IllegalArgumentException(
          "durable cannot cover work that goes on after the method has returned and committed; put it on the method that writes");
    }
    TransactionAttribute attribute = transaction.attribute();
    if (attribute == null || MAY_HAVE_NONE.contains(attribute.getPropagationBehavior())) {
      throw new IllegalArgumentException(
          "durable needs a transaction; add @Transactional with propagation REQUIRED, REQUIRES_NEW, NESTED or MANDATORY");
    }
    if (attribute.isReadOnly()) {
      throw new IllegalArgumentException(
          "durable cannot write its row in a read-only transaction; remove readOnly");
    }
    TransactionManager manager =
        Objects.requireNonNull(
            new ManagerLookup(beans).of(attribute, transaction.method().beanClass()));
    // The JDBC, JPA and Hibernate managers all have this property, but no common type for it.
    BeanWrapper properties = new BeanWrapperImpl(manager);
    if (properties.isReadableProperty("dataSource")
        && properties.getPropertyValue("dataSource") instanceof DataSource source) {
      return source;
    }
    throw new IllegalArgumentException(
        "durable needs a transaction on a DataSource, and "
            + manager.getClass().getName()
            + " has none; name a JDBC or JPA transaction manager in @Transactional");
  }

  static boolean isWritingTo(DataSource source) {
    // In an after-commit listener the transaction still counts as active, but has no callbacks.
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()
        && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        && TransactionSynchronizationManager.hasResource(source);
  }

  /** Runs statements in this thread's transaction, and fails as the application's own would. */
  static boolean join(DataSource source, Database.Work<Boolean> work) {
    return Boolean.TRUE.equals(
        new JdbcTemplate(source).execute((Connection connection) -> work.on(connection)));
  }

  /** Chooses a manager by the very rules of Spring's transaction advice. */
  private static final class ManagerLookup extends TransactionAspectSupport {

    ManagerLookup(BeanFactory beans) {
      setBeanFactory(beans);
      beans
          .getBeanProvider(TransactionManagementConfigurer.class)
          .ifAvailable(
              chosen -> setTransactionManager(chosen.annotationDrivenTransactionManager()));
    }

    @Nullable TransactionManager of(TransactionAttribute attribute, Class<?> beanClass) {
      return determineTransactionManager(attribute, beanClass);
    }
  }
}
