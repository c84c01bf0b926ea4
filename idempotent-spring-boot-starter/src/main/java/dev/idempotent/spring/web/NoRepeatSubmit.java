package dev.idempotent.spring.web;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Refuses the same request from the same caller while it runs and for a moment after: a double
 * click. The client has nothing to send.
 *
 * <p>Requests are the same if their HTTP method, path, query and bound arguments are. One that
 * failed can be sent again at once.
 *
 * <p>On a controller's class it covers the POST and PATCH handlers that do not have it themselves.
 *
 * <p>There it leaves out handlers whose {@code @Idempotent} replays or skips duplicates, and lets a
 * request through again that a handler's {@code releaseIf} calls a failure.
 *
 * <p>It is {@code @Idempotent} with the default key and a short ttl, so it also works on other bean
 * methods, but not on listeners. It follows {@code idempotent.on-store-failure}. Its operation is
 * named {@code no-repeat-submit.<class>.<method>}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.ANNOTATION_TYPE})
public @interface NoRepeatSubmit {

  /** How long a repeat is refused, from completion. */
  long ttl() default 1;

  /** The unit of {@link #ttl()}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /** What a repeat is told: text, or {@code {code}} from the {@code MessageSource}. */
  String message() default "";
}
