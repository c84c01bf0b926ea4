package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Decides, for {@link Policies}, which annotation, rule and settings count for a method, and
 * whether a mistake in them stops the start or gets a warning.
 */
final class PolicySources {
  private static final Log LOG = LogFactory.getLog(Policies.class);

  private final Set<List<?>> warned = ConcurrentHashMap.newKeySet();
  private final ConfigurableListableBeanFactory beans;
  private final IdempotentProperties properties;
  private final Set<Policy.Type> applied;
  private final ConfiguredOperations operations;
  private final HttpRules rules;
  private final Function<Declaration, Optional<Policy>> compiler;

  /** {@code compiler} refuses a declaration with an {@link IllegalArgumentException}. */
  PolicySources(
      ConfigurableListableBeanFactory beans,
      IdempotentProperties properties,
      Set<Policy.Type> applied,
      ConfiguredOperations operations,
      HttpRules rules,
      Function<Declaration, Optional<Policy>> compiler) {
    this.beans = beans;
    this.properties = properties;
    this.applied = applied;
    this.operations = operations;
    this.rules = rules;
    this.compiler = compiler;
  }

  List<Policy> policiesOf(AnnotatedMethod method) {
    List<Policy> all = typesOf(method).flatMap(type -> readOrStayPlain(method, type)).toList();
    List<Policy> own = all.stream().filter(policy -> policy.coverage().isEveryCall()).toList();
    return all.stream()
        .flatMap(
            policy -> policy.coverage().isEveryCall() ? Stream.of(policy) : beside(own, policy))
        .toList();
  }

  /** Fits the policy of a rule or a class to the handler's own annotations, or drops it. */
  private static Stream<Policy> beside(List<Policy> own, Policy covering) {
    Policy result = covering;
    for (Policy policy : own) {
      OnDuplicate answer = policy.operation().onDuplicate();
      if (covering.type() == Policy.Type.NO_REPEAT_SUBMIT
          && policy.type() == Policy.Type.IDEMPOTENT
          && (answer == OnDuplicate.REPLAY || answer == OnDuplicate.SKIP)) {
        return Stream.empty();
      }
      result = result.releasedWith(policy);
    }
    return Stream.of(result);
  }

  private Stream<Policy.Type> typesOf(AnnotatedMethod method) {
    boolean listens =
        method.declares(Policy.Type.LISTENER)
            && applied.contains(Policy.Type.LISTENER)
            && (method.isListener() || !StreamFunctions.isUnbound(method, beans));
    Policy.Type other = listens ? Policy.Type.IDEMPOTENT : Policy.Type.LISTENER;
    return Stream.of(Policy.Type.values()).filter(type -> type != other);
  }

  /** A listener that the first release guarded as a plain method must still start. */
  private Stream<Policy> readOrStayPlain(AnnotatedMethod method, Policy.Type type) {
    try {
      return read(method, type).toList().stream();
    } catch (MisuseException mistake) {
      if (type != Policy.Type.LISTENER || method.isListener()) {
        throw mistake;
      }
      List<Policy> plain = read(method, Policy.Type.IDEMPOTENT).toList();
      warnOnce(
          method,
          type,
          mistake.getMessage()
              + ". Until then it is guarded as a plain method: each refusal fails its message, which the broker may drop or deliver again.");
      return plain.stream();
    }
  }

  /** The method's own annotation wins over its class's, and that over rules. */
  private List<Coverage> coverages(AnnotatedMethod method, Policy.Type type) {
    if (method.declares(type)) {
      return List.of(Coverage.METHOD);
    }
    if (method.inherits(type)) {
      return List.of(Coverage.CLASS);
    }
    return type == Policy.Type.IDEMPOTENCY_KEY ? rules.of(method) : List.of();
  }

  private Stream<Policy> read(AnnotatedMethod method, Policy.Type type) {
    List<Coverage> coverages = coverages(method, type);
    if (!coverages.isEmpty() && !applied.contains(type)) {
      warnOnce(
          method,
          type,
          "@"
              + type.annotation().getSimpleName()
              + " on "
              + method
              + " has no effect, since its auto-configuration is excluded.");
      return Stream.empty();
    }
    return coverages.stream().flatMap(coverage -> read(method, type, coverage).stream());
  }

  /** Settings that do not suit the method are left out, since they must not stop its start. */
  private Optional<Policy> read(AnnotatedMethod method, Policy.Type type, Coverage coverage) {
    try {
      return compiler.apply(declare(method, type, coverage, name -> operations.of(name, type)));
    } catch (IllegalArgumentException unsuitable) {
      Set<Setting> kept =
          type == Policy.Type.DEBOUNCE ? Set.of(Setting.ON_STORE_FAILURE) : Setting.basic();
      Declaration plain;
      try {
        plain = declare(method, type, coverage, name -> operations.of(name, type).only(kept));
      } catch (IllegalArgumentException badValue) {
        throw coverage.rule() != null
            ? new MisuseException(coverage, badValue)
            : new MisuseException(type.annotation(), method, badValue);
      }
      return readOrReport(plain, unsuitable, kept);
    }
  }

  private Optional<Policy> readOrReport(
      Declaration plain, IllegalArgumentException withAllSettings, Set<Setting> kept) {
    try {
      Optional<Policy> policy = compiler.apply(plain);
      warnOnce(
          plain.method,
          plain.type,
          "idempotent.operations.%s does not suit %s: %s. Until that is corrected, only its %s apply."
              .formatted(plain.operation.name(), plain.method, withAllSettings.getMessage(), kept));
      return policy;
    } catch (IllegalArgumentException mistake) {
      if (plain.coverage.isEveryCall()) {
        throw new MisuseException(plain.type.annotation(), plain.method, mistake);
      }
      // One unsuitable handler under a rule or a class's annotation does not stop the start.
      String by =
          plain.coverage == Coverage.CLASS
              ? "its class's @" + plain.type.annotation().getSimpleName()
              : plain.coverage.toString();
      warnOnce(
          plain.method,
          plain.type,
          plain.method + " is not guarded by " + by + ": " + mistake.getMessage() + ".");
      return Optional.empty();
    }
  }

  private Declaration declare(
      AnnotatedMethod method,
      Policy.Type type,
      Coverage coverage,
      Function<String, OperationSettings> overrides) {
    return new Declaration(method, type, coverage, overrides, properties, beans);
  }

  private void warnOnce(AnnotatedMethod method, Policy.Type type, String text) {
    if (warned.add(List.of(method, type))) {
      LOG.warn(text);
    }
  }
}
