package dev.idempotent.spring.internal.tx;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.function.SingletonSupplier;

/**
 * What a method's own {@code @Transactional} means for its key. It is read once, at start-up.
 *
 * @param attribute its settings, or null if it has none or transactions are not enabled
 * @param manager finds its manager, when first asked
 * @param endsInsideTheGuard whether it is apart from any transaction of the caller's
 */
public record MethodTransaction(
    @Nullable TransactionAttribute attribute,
    Supplier<TransactionManager> manager,
    boolean endsInsideTheGuard) {
  private static final Set<Integer> LEAVES_CALLERS =
      Set.of(PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED);
  private static final Set<Integer> MAY_HAVE_NONE =
      Set.of(PROPAGATION_SUPPORTS, PROPAGATION_NOT_SUPPORTED, PROPAGATION_NEVER);

  /** Reads the settings as the application's transaction advice does. */
  public static MethodTransaction of(
      Method method, Class<?> beanClass, BeanFactory beans, int guardOrder) {
    TransactionAttribute attribute =
        beans
            .getBeanProvider(TransactionAttributeSource.class)
            .orderedStream()
            .map(source -> source.getTransactionAttribute(method, beanClass))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    // Where the advice is ordered before the guard, the transaction around it is the method's own.
    boolean endsInsideTheGuard =
        attribute != null
            && LEAVES_CALLERS.contains(attribute.getPropagationBehavior())
            && beans.getBeanProvider(BeanFactoryTransactionAttributeSourceAdvisor.class).stream()
                .noneMatch(advisor -> advisor.getOrder() < guardOrder);
    return new MethodTransaction(
        attribute,
        SingletonSupplier.of(() -> new ManagerLookup(beans).of(attribute, beanClass)),
        endsInsideTheGuard);
  }

  /** Returns whether this is the advisor that begins and ends transactions. */
  public static boolean isAppliedBy(Advisor advisor) {
    return advisor.getAdvice() instanceof TransactionInterceptor;
  }

  public boolean isDeclared() {
    return attribute != null;
  }

  /** Returns whether the transaction lives in a subscriber's context, and not on a thread. */
  public boolean isReactive() {
    return !(manager.get() instanceof PlatformTransactionManager);
  }

  /** Returns whether the transaction commits although the method throws this type. */
  public boolean commitsOn(Class<?> exception) {
    // The rules can only be asked about an instance.
    return attribute != null
        && !Modifier.isAbstract(exception.getModifiers())
        && !attribute.rollbackOn((Throwable) new SpringObjenesis().newInstance(exception));
  }

  /** Returns where a durable method commits; an {@link IllegalArgumentException} refuses it. */
  public DataSource dataSource() {
    if (attribute == null || MAY_HAVE_NONE.contains(attribute.getPropagationBehavior())) {
      throw new IllegalArgumentException(
          "durable needs a transaction; add @Transactional with propagation REQUIRED, REQUIRES_NEW, NESTED or MANDATORY");
    }
    if (attribute.isReadOnly()) {
      throw new IllegalArgumentException(
          "durable cannot write its row in a read-only transaction; remove readOnly");
    }

    // The JDBC, JPA and Hibernate managers all have this property, but no common type for it.
    BeanWrapper properties = new BeanWrapperImpl(manager.get());
    if (properties.isReadableProperty("dataSource")
        && properties.getPropertyValue("dataSource") instanceof DataSource source) {
      return source;
    }
    throw new IllegalArgumentException(
        "durable needs a transaction on a DataSource, and "
            + manager.get().getClass().getName()
            + " has none; name a JDBC or JPA transaction manager in @Transactional");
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

    TransactionManager of(@Nullable TransactionAttribute attribute, Class<?> beanClass) {
      return Objects.requireNonNull(determineTransactionManager(attribute, beanClass));
    }
  }
}
