package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.BatchMethod;
import dev.idempotent.spring.internal.policy.MisuseException;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Knows which guarded methods take batches. Mostly only a method's container can tell. */
final class BatchListeners {

  private final Map<AnnotatedMethod, Optional<BatchMethod>> known = new ConcurrentHashMap<>();
  private final ObjectProvider<Policies> policies;

  BatchListeners(ObjectProvider<Policies> policies) {
    this.policies = policies;
  }

  /** Notes that a container gives the method batches, or refuses it. */
  void add(AnnotatedMethod method) {
    for (Policy policy : policies.getObject().of(method)) {
      try {
        BatchMethod.check(policy.operation());
        known.put(method, Optional.of(BatchMethod.of(method)));
      } catch (IllegalArgumentException mistake) {
        throw new MisuseException(Idempotent.class, method, mistake);
      }
    }
  }

  /** Returns null unless the method takes batches. */
  @Nullable BatchMethod find(AnnotatedMethod method) {
    return known
        .computeIfAbsent(
            method,
            first ->
                BatchMethod.isEvident(method)
                    ? Optional.of(BatchMethod.of(method))
                    : Optional.empty())
        .orElse(null);
  }
}
