package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotency;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/**
 * Makes each guarded method's policies, once: at start-up, or on the thread of a call that comes
 * sooner. A mistake is a {@link MisuseException}.
 */
public final class Policies implements SmartInitializingSingleton {
  /** The guard's place among advice: inside method security, outside retries and transactions. */
  public static final int ORDER = Ordered.LOWEST_PRECEDENCE - 100;

  private final Map<AnnotatedMethod, List<Policy>> byMethod = new ConcurrentHashMap<>();
  private final ConfigurableListableBeanFactory beans;
  private final IdempotentProperties properties;

  private final ConfiguredOperations operations;
  private final HttpRules rules;
  private final PolicySources sources;

  /** {@code applied} lacks the types whose auto-configuration the application has excluded. */
  public Policies(
      ConfigurableListableBeanFactory beans,
      IdempotentProperties properties,
      Set<Policy.Type> applied) {
    this.beans = beans;
    this.properties = properties;

    this.operations = beans.getBean(ConfiguredOperations.class);
    this.rules = new HttpRules(properties.http().rules(), beans);
    this.sources = new PolicySources(beans, properties, applied, operations, rules, this::read);
  }

  /** Returns the method's policies, the outermost first. */
  public List<Policy> of(AnnotatedMethod method) {
    List<Policy> known = byMethod.get(method);
    if (known != null) {
      return known;
    }
    // Not in computeIfAbsent: reading creates beans, which may call guarded methods in turn.
    List<Policy> fresh = sources.policiesOf(method);
    return fresh.isEmpty()
        ? fresh
        : Objects.requireNonNullElse(byMethod.putIfAbsent(method, fresh), fresh);
  }

  /** Returns the policies that rules or its class give a handler. Those need a proxy by class. */
  public List<Policy> covering(AnnotatedMethod handler) {
    return (handler.beanClass().isInterface() ? List.<Policy>of() : of(handler))
        .stream().filter(policy -> !policy.coverage().isEveryCall()).toList();
  }

  /** Returns the policies made so far: after start-up, those of all beans. */
  public Stream<Policy> all() {
    return byMethod.values().stream().flatMap(List::stream);
  }

  @Override
  public void afterSingletonsInstantiated() {
    UnknownProperties.check(
        beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class),
        properties);
    rules.handlers().forEach(this::of);
    rules.check();
    new StartupCheck(beans, this).run();
    operations.check(
        Stream.of(beans.getBeanNamesForType(Idempotency.class, true, false))
            .anyMatch(name -> beans.getDependentBeans(name).length > 0));
  }

  /** Returns the policy, unless its operation is switched off. */
  private Optional<Policy> read(Declaration declared) {
    if (!declared.overrides.enabled()) {
      return Optional.empty();
    }
    AnnotatedMethod method = declared.method;
    MethodTransaction transaction =
        MethodTransaction.of(method.method(), method.beanClass(), beans, ORDER);
    if (declared.type != Policy.Type.SUBMIT_TOKEN && declared.type != Policy.Type.DEBOUNCE) {
      beans.getBeanProvider(WebFluxChecks.class).ifAvailable(checks -> checks.run(declared));
    }
    new Checks(declared, beans).run(transaction);
    if (declared.operation.resumable()) {
      required(
              Resumption.class,
              "resumable needs a database; add spring-boot-starter-jdbc and a DataSource")
          .prepare(transaction, declared.operation);
    }
    if (declared.operation.durable()) {
      required(
              Durability.class,
              "durable needs a database; add spring-boot-starter-jdbc and a DataSource")
          .prepare(transaction, declared.operation);
    }
    return Optional.of(compile(declared, transaction));
  }

  private Policy compile(Declaration declared, MethodTransaction transaction) {
    AnnotatedMethod method = declared.method;
    Expressions expressions =
        new Expressions(method.declarations(declared.type.annotation()), beans);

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
            ? conditionOf(declared.coverage)
            : expressions.condition("condition", declared.condition, false),
        releaseIf(declared, expressions),
        codecOf(declared),
        declared.message,
        // A service that takes the response sets its status, unless its work ends later.
        method.isHandler()
            || (!declared.kind.endsLater() && method.takes("jakarta.servlet.ServletResponse")),
        method.declaredStatus() >= 400 && !declared.replayOn.contains(method.declaredStatus()),
        declared.required,
        declared.replayErrors,
        declared.window,
        declared.replayOn,
        declared.coverage);
  }

  private Replay.@Nullable Codec codecOf(Declaration declared) {
    if (declared.onDuplicate != OnDuplicate.REPLAY) {
      return declared.operation.resumable() ? Replay.NO_RESULT : null;
    }
    AnnotatedMethod method = declared.method;
    return required(
            StoredResults.class,
            "REPLAY needs IdempotentReplayAutoConfiguration, which is excluded")
        .of(
            declared.resultType(),
            method.toString(),
            method.isHandler()
                && method.isUnder("org.springframework.web.bind.annotation.ResponseBody"));
  }

  private static Expressions.@Nullable Condition releaseIf(
      Declaration declared, Expressions expressions) {
    if (declared.releaseIf.isEmpty()) {
      return null;
    }
    return declared.alwaysReleases()
        ? Policy.ALWAYS
        : expressions.condition("releaseIf", declared.releaseIf, true);
  }

  /** A class's annotation guards only POST and PATCH. Rules are matched by the header's front. */
  private static Expressions.@Nullable Condition conditionOf(Coverage coverage) {
    return coverage != Coverage.CLASS
        ? null
        : (arguments, reading, result) ->
            coverage.covers(
                Objects.toString(reading.context().requestLine(), "").split(" ", 2)[0], "");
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
