package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.Policy;
import org.jspecify.annotations.Nullable;

/**
 * What applies one type of policy. Each front declares a bean of this type, and knows no other.
 *
 * @param step runs in place of the method, and goes on through the {@link Driver}
 */
public record Front(Policy.Type type, Step step) {
  /** Runs on the caller's thread. */
  @FunctionalInterface
  public interface Step {
    @Nullable Object invoke(GuardedInvocation invocation) throws Throwable;
  }
}
