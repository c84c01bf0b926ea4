package dev.idempotent.spring.internal.tx;

import static java.util.Comparator.comparing;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.autoproxy.BeanFactoryAdvisorRetrievalHelper;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.DefaultTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.function.SingletonSupplier;

/**
 * What a method's own transaction, by annotation or by an advisor's rule, means for its key.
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

  /** Reads the settings from the application's advisors, since a lazy bean has no proxy yet. */
  public static MethodTransaction of(
      Method method, Class<?> beanClass, ConfigurableListableBeanFactory beans, int guardOrder) {
    List<Advisor> applied =
        new BeanFactoryAdvisorRetrievalHelper(beans)
            .findAdvisorBeans().stream()
                .filter(advisor -> by(advisor, method, beanClass, beans).isPresent())
                // An annotation says more about a method than a pattern of names does.
                .sorted(
                    comparing(
                        each -> !(each instanceof BeanFactoryTransactionAttributeSourceAdvisor)))
                .toList();
    MethodTransaction own =
        applied.isEmpty()
            ? withoutAdvisor(method, beanClass, beans)
            : by(applied.get(0), method, beanClass, beans).orElseThrow();
    // Where the advice is ordered before the guard, the transaction around it is the method's own.
    boolean endsInsideTheGuard =
        own.attribute != null
            && LEAVES_CALLERS.contains(own.attribute.getPropagationBehavior())
            && applied.stream()
                .noneMatch(
                    each -> each instanceof Ordered advice && advice.getOrder() < guardOrder);
    return new MethodTransaction(own.attribute, own.manager, endsInsideTheGuard);
  }

  /** Returns the transaction that this advisor gives the method, if it gives one. */
  public static Optional<MethodTransaction> by(
      Advisor advisor, Method method, Class<?> beanClass, BeanFactory beans) {
    Pointcut where = advisor instanceof PointcutAdvisor some ? some.getPointcut() : Pointcut.TRUE;
    if (!(advisor.getAdvice() instanceof TransactionInterceptor advice)
        || !where.getClassFilter().matches(beanClass)
        || !where.getMethodMatcher().matches(method, beanClass)) {
      return Optional.empty();
    }
    return Optional.ofNullable(advice.getTransactionAttributeSource())
        .map(source -> source.getTransactionAttribute(method, beanClass))
        .map(attribute -> with(attribute, advice.getTransactionManager(), beanClass, beans));
  }

  /** Weaving or a proxy that was made by hand may still apply a source. */
  private static MethodTransaction withoutAdvisor(
      Method method, Class<?> beanClass, BeanFactory beans) {
    TransactionAttribute attribute =
        beans
            .getBeanProvider(TransactionAttributeSource.class)
            .orderedStream()
            .map(source -> source.getTransactionAttribute(method, beanClass))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return with(attribute, null, beanClass, beans);
  }

  static MethodTransaction with(
      @Nullable TransactionAttribute attribute,
      @Nullable TransactionManager preset,
      Class<?> beanClass,
      BeanFactory beans) {
    return new MethodTransaction(
        attribute,
        SingletonSupplier.of(() -> new ManagerLookup(beans, preset).of(attribute, beanClass)),
        false);
  }

  /** Returns whether this is the advisor that begins and ends transactions. */
  public static boolean isAppliedBy(Advisor advisor) {
    return advisor.getAdvice() instanceof TransactionInterceptor;
  }

  /** Returns whether its settings begin a transaction, or allow for the caller's. */
  public boolean mayRunInOne() {
    return attribute != null
        && attribute.getPropagationBehavior() != PROPAGATION_NOT_SUPPORTED
        && attribute.getPropagationBehavior() != PROPAGATION_NEVER;
  }

  public boolean isDeclared() {
    return attribute != null;
  }

  /** Returns whether the transaction lives in a subscriber's context, and not on a thread. */
  public boolean isReactive() {
    return !(manager.get() instanceof PlatformTransactionManager);
  }

  boolean rollsBackOn(Throwable failure) {
    return attribute != null && attribute.rollbackOn(failure);
  }

  public boolean isReadOnly() {
    return attribute != null && attribute.isReadOnly();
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

    return dataSourceOf(manager.get(), "durable");
  }

  /** {@code need} is the setting that an {@link IllegalArgumentException} names. */
  static DataSource dataSourceOf(TransactionManager manager, String need) {
    // The JDBC, JPA and Hibernate managers all have this property, but no common type for it.
    BeanWrapper properties = new BeanWrapperImpl(manager);
    if (properties.isReadableProperty("dataSource")
        && properties.getPropertyValue("dataSource") instanceof DataSource source) {
      return source;
    }
    throw new IllegalArgumentException(
        need
            + " needs a transaction on a DataSource, and "
            + manager.getClass().getName()
            + " has none; name a JDBC or JPA transaction manager in @Transactional");
  }

  /** Chooses a manager by the very rules of Spring's transaction advice. */
  private static final class ManagerLookup extends TransactionAspectSupport {
    ManagerLookup(BeanFactory beans, @Nullable TransactionManager preset) {
      setBeanFactory(beans);
      beans
          .getBeanProvider(TransactionManagementConfigurer.class)
          .ifAvailable(
              chosen -> setTransactionManager(chosen.annotationDrivenTransactionManager()));
      if (preset != null) {
        setTransactionManager(preset);
      }
    }

    TransactionManager of(@Nullable TransactionAttribute attribute, Class<?> beanClass) {
      // Without an attribute, Spring would not look for the default manager.
      return Objects.requireNonNull(
          determineTransactionManager(
              attribute != null ? attribute : new DefaultTransactionAttribute(), beanClass));
    }
  }
}
