package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One annotation on one method, with its effective settings. Durations are in ISO 8601. */
record OperationReport(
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

  static OperationReport of(Policy policy) {
    Operation operation = policy.operation();
    return new OperationReport(
        operation.name(),
        policy.type().annotation().getSimpleName(),
        policy.method().toString(),
        operation.ttl().toString(),
        Objects.toString(operation.lease(), null),
        operation.waitFor().isZero() ? null : operation.waitFor().toString(),
        operation.onDuplicate().name().toLowerCase(Locale.ROOT),
        operation.proceedOnStoreFailure() ? "proceed" : "reject",
        operation.durable(),
        operation.keepOn().stream().map(Class::getName).toList(),
        operation.duplicateOn().stream().map(Class::getName).toList());
  }
}
