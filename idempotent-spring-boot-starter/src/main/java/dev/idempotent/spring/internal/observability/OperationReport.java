package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One policy of one method, with its effective settings. Durations are in ISO 8601.
 *
 * @param source {@code method}, {@code class}, or the rule's property
 * @param required null unless the key is a header's; so are the next two
 */
record OperationReport(
    String name,
    String annotation,
    String method,
    String source,
    String ttl,
    @Nullable String lease,
    @Nullable String waitFor,
    String onDuplicate,
    String onStoreFailure,
    boolean durable,
    boolean resumable,
    List<String> keepOn,
    List<String> duplicateOn,
    @Nullable String message,
    @Nullable Boolean required,
    @Nullable Boolean replayErrors,
    @Nullable List<Integer> replayOn) {

  static OperationReport of(Policy policy) {
    Operation operation = policy.operation();
    boolean header = policy.type() == Policy.Type.IDEMPOTENCY_KEY;
    return new OperationReport(
        operation.name(),
        policy.type().annotation().getSimpleName(),
        policy.method().toString(),
        policy.coverage().toString(),
        operation.ttl().toString(),
        Objects.toString(operation.lease(), null),
        operation.waitFor().isZero() ? null : operation.waitFor().toString(),
        operation.onDuplicate().name().toLowerCase(Locale.ROOT),
        operation.proceedOnStoreFailure() ? "proceed" : "reject",
        operation.durable(),
        operation.resumable(),
        operation.keepOn().stream().map(Class::getName).toList(),
        operation.duplicateOn().stream().map(Class::getName).toList(),
        policy.message().isEmpty() ? null : policy.message(),
        header ? policy.required() : null,
        header ? policy.replayErrors() : null,
        header ? policy.replayOn().stream().sorted().toList() : null);
  }
}
