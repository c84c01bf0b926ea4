package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.GuardAdvisor;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One annotation on one method, with its effective settings. Durations are in ISO 8601. */
public record OperationReport(
    String name,
    String annotation,
    String method,
    String ttl,
    @Nullable String lease,
    @Nullable String waitFor,
    String onDuplicate,
    String onStoreFailure,
    boolean durable,
    List<String> keepOn,
    List<String> duplicateOn) {

  static Stream<OperationReport> allOf(GuardAdvisor<?> advisor) {
    return advisor.guardedMethods().entrySet().stream()
        .map(guarded -> of(advisor, guarded.getKey(), guarded.getValue().operation()));
  }

  private static OperationReport of(
      GuardAdvisor<?> advisor, AnnotatedMethod method, Operation operation) {
    return new OperationReport(
        operation.name(),
        advisor.annotationType().getSimpleName(),
        method.toString(),
        operation.ttl().toString(),
        Objects.toString(operation.lease(), null),
        operation.waitFor().isZero() ? null : operation.waitFor().toString(),
        Labels.lowerCase(operation.onDuplicate()),
        operation.proceedOnStoreFailure() ? "proceed" : "reject",
        operation.durable(),
        operation.keepOn().stream().map(Class::getName).toList(),
        operation.duplicateOn().stream().map(Class::getName).toList());
  }
}
