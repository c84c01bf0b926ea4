package dev.idempotent.spring;

import dev.idempotent.IdempotentCall;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Finishes a resumable operation whose client has not come back. The method takes the {@link
 * IdempotentCall}, finds what it needs with {@code resultOf}, and runs the remaining steps.
 *
 * <p>It runs {@code idempotent.recovery.after} the operation's first step, on one instance, holding
 * the key. If it throws, it runs again after growing pauses. It has no request, caller or tenant:
 * let the first step's result hold what it needs of them.
 *
 * <p>The pause doubles, up to an hour. An instance runs four recoveries of one operation at a time,
 * and logs one failure a minute. Each run counts as {@code released} in the meter {@code
 * idempotent.calls}. {@code Idempotency.forget} drops an operation's steps, so that a retry repeats
 * them.
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface IdempotentRecovery {
  /** The operation's name. */
  String value();
}
