package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.Pointcuts;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;

/**
 * Makes each guarded method's policies, once: at start-up, or on the thread of a call that comes
 * sooner. A mistake is a {@link MisuseException}.
 */
public final class Policies implements SmartInitializingSingleton {
  /** The guard's place among advice: inside method security, outside retries and transactions. */
  public static final int ORDER = Ordered.LOWEST_PRECEDENCE - 100;

  /**
   * Unlike AspectJ's {@code @annotation}, this sees annotations on interfaces and composed ones.
   */
  public static final Pointcut POINTCUT =
      Stream.of(Policy.Type.values())
          .map(Policy.Type::annotation)
          .distinct()
          .<Pointcut>map(annotation -> new AnnotationMatchingPointcut(null, annotation, true))
          .reduce(Pointcuts::union)
          .orElseThrow();

  private final Map<AnnotatedMethod, List<Policy>> byMethod = new ConcurrentHashMap<>();
  private final ConfigurableListableBeanFactory beans;
  private final IdempotentProperties properties;

  private final Set<Policy.Type> applied;

  /** {@code applied} lacks the types whose auto-configuration the application has excluded. */
  public Policies(
      ConfigurableListableBeanFactory beans,
      IdempotentProperties properties,
      Set<Policy.Type> applied) {
    this.beans = beans;
    this.properties = properties;

    this.applied = applied;
  }

  /** Returns the method's policies, the outermost first. */
  public List<Policy> of(AnnotatedMethod method) {
    List<Policy> known = byMethod.get(method);
    if (known != null || !method.isGuarded()) {
      return known != null ? known : List.of();
    }
    // Not in computeIfAbsent: reading creates beans, which may call guarded methods in turn.
    List<Policy> fresh = typesOf(method).map(type -> read(method, type)).toList();
    return Objects.requireNonNullElse(byMethod.putIfAbsent(method, fresh), fresh);
  }

  /** Returns the policies made so far: after start-up, those of all beans. */
  public Stream<Policy> all() {
    return byMethod.values().stream().flatMap(List::stream);
  }

  @Override
  public void afterSingletonsInstantiated() {
    new StartupCheck(beans, this).run();
  }

  private Stream<Policy.Type> typesOf(AnnotatedMethod method) {
    boolean listens = method.isListener() && applied.contains(Policy.Type.LISTENER);
    Policy.Type other = listens ? Policy.Type.IDEMPOTENT : Policy.Type.LISTENER;
    return Stream.of(Policy.Type.values())
        .filter(type -> type != other && method.declares(type) && isApplied(type, method));
  }

  private boolean isApplied(Policy.Type type, AnnotatedMethod method) {
    if (!applied.contains(type)) {
      LogFactory.getLog(Policies.class)
          .warn(
              "@"
                  + type.annotation().getSimpleName()
                  + " on "
                  + method
                  + " has no effect, since its auto-configuration is excluded.");
    }
    return applied.contains(type);
  }

  private Policy read(AnnotatedMethod method, Policy.Type type) {
    try {
      Declaration declared = new Declaration(method, type, properties, beans);
      MethodTransaction transaction =
          MethodTransaction.of(method.method(), method.beanClass(), beans, ORDER);
      if (type != Policy.Type.SUBMIT_TOKEN && type != Policy.Type.DEBOUNCE) {
        beans.getBeanProvider(WebFluxChecks.class).ifAvailable(checks -> checks.run(declared));
      }
      new Checks(declared, beans).run(transaction);
      if (declared.operation.durable()) {
        required(
                Durability.class,
                "durable needs a database; add spring-boot-starter-jdbc and a DataSource")
            .prepare(transaction, declared.operation);
      }
      return compile(declared, transaction);
    } catch (IllegalArgumentException mistake) {
      throw new MisuseException(type.annotation(), method, mistake);
    }
  }

  private Policy compile(Declaration declared, MethodTransaction transaction) {
    AnnotatedMethod method = declared.method;
    Expressions expressions =
        new Expressions(method.declarations(declared.type.annotation()), beans);
    boolean replaysResult = declared.onDuplicate == OnDuplicate.REPLAY;
    return new Policy(
        method,
        declared.type,
        declared.kind,
        declared.operation,
        transaction,
        transaction.endsInsideTheGuard() ? CallerTransaction.NONE : ThreadTransaction.CURRENT,
        declared.named,
        Sameness.of(declared, expressions, beans),
        !declared.key.isEmpty(),
        declared.condition.isEmpty()
            ? null
            : expressions.condition("condition", declared.condition, false),
        declared.releaseIf.isEmpty()
            ? null
            : expressions.condition("releaseIf", declared.releaseIf, true),
        replaysResult
            ? required(
                    StoredResults.class,
                    "REPLAY needs IdempotentReplayAutoConfiguration, which is excluded")
                .of(declared.resultType())
            : null,
        declared.message,
        // The future of a service outlives its part in the response.
        method.isHandler()
            || (!declared.kind.endsLater() && method.takes("jakarta.servlet.ServletResponse")),
        declared.required,
        declared.replayErrors,
        declared.window);
  }

  private <T> T required(Class<T> type, String otherwise) {
    return beans
        .getBeanProvider(type)
        .getIfAvailable(
            () -> {
              throw new IllegalArgumentException(otherwise);
            });
  }
}
