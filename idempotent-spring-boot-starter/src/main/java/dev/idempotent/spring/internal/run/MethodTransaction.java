package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Operation;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;

/**
 * What a method's own {@code @Transactional} means for its key.
 *
 * @param attribute its settings, or null if it has none or transactions are not enabled
 */
public record MethodTransaction(AnnotatedMethod method, @Nullable TransactionAttribute attribute) {

  private static final Log LOG = LogFactory.getLog(MethodTransaction.class);

  /** Reads the settings as the application's transaction advice does. */
  public static MethodTransaction of(AnnotatedMethod method, BeanFactory beans) {
    return new MethodTransaction(
        method,
        beans
            .getBeanProvider(TransactionAttributeSource.class)
            .orderedStream()
            .map(source -> source.getTransactionAttribute(method.method(), method.beanClass()))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null));
  }

  /**
   * Returns the transaction whose fate the method's work shares: none, if it commits on its own.
   */
  public CallerTransaction callerTransaction() {
    int propagation =
        attribute == null
            ? TransactionDefinition.PROPAGATION_REQUIRED
            : attribute.getPropagationBehavior();
    return propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW
            || propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED
        ? CallerTransaction.NONE
        : SpringTransaction.CURRENT;
  }

  /** Warns of each declared exception after which the writes stand and yet a retry runs. */
  public void warnOfCommittingExceptions(Operation operation) {
    if (attribute == null || operation.durable()) {
      return;
    }
    for (Class<?> declared : method.method().getExceptionTypes()) {
      boolean keepsKey =
          Stream.concat(operation.keepOn().stream(), operation.duplicateOn().stream())
              .anyMatch(type -> type.isAssignableFrom(declared));
      // The rules can only be asked about an instance.
      if (!keepsKey
          && !Modifier.isAbstract(declared.getModifiers())
          && !attribute.rollbackOn((Throwable) new SpringObjenesis().newInstance(declared))) {
        LOG.warn(
            method
                + " declares "
                + declared.getName()
                + ", which commits its transaction and yet releases its key, so a retry would write again. Add it to rollbackFor or keepOn, or set durable.");
      }
    }
  }
}
