package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.web.method.HandlerMethod;

/**
 * Tells both stacks which rule, or annotation on a class, guards a request that has been mapped.
 * Unlike a method's own annotation, these leave other requests and direct calls alone.
 */
final class CoveredRequests {
  private final Map<MethodClassKey, List<Policy>> byHandler = new ConcurrentHashMap<>();
  private final ObjectProvider<Policies> policies;

  /** The policies are created after the fronts. */
  CoveredRequests(ObjectProvider<Policies> policies) {
    this.policies = policies;
  }

  Optional<Policy> policyOf(@Nullable Object handler, String httpMethod, String path) {
    if (!(handler instanceof HandlerMethod method) || KeyedCalls.isGuarded(handler)) {
      return Optional.empty();
    }
    return byHandler
        .computeIfAbsent(
            new MethodClassKey(method.getMethod(), method.getBeanType()),
            first ->
                policies
                    .getObject()
                    .covering(AnnotatedMethod.of(method.getMethod(), method.getBeanType())))
        .stream()
        .filter(policy -> policy.type() == Policy.Type.IDEMPOTENCY_KEY)
        .filter(policy -> policy.coverage().covers(httpMethod, path))
        .findFirst();
  }
}
