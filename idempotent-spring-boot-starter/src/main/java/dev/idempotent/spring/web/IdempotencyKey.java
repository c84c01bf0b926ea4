package dev.idempotent.spring.web;

import dev.idempotent.Idempotent;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Runs a handler once for each caller's {@code Idempotency-Key} header, and gives a retry the first
 * response again: its status, the handler's headers and the same bytes.
 *
 * <p>Another method, path, query or body under the same key is refused with 422. A failure releases
 * the key, so that a retry runs.
 *
 * <p>On a controller's class it covers the POST and PATCH handlers that do not have it themselves.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.ANNOTATION_TYPE})
public @interface IdempotencyKey {

  /** Whether a request without the header is refused. If not, it runs unguarded. */
  boolean required() default true;

  /** Whether whatever response a started handler ends in is stored, an error too, as at Stripe. */
  boolean replayErrors() default false;

  /**
   * Error statuses that are final, such as 402. A response with one of them is stored, whether the
   * handler returned it, set it, or threw an exception that was answered with it.
   */
  int[] replayOn() default {};

  /** SpEL for what a retry must repeat, as in {@link Idempotent#compare()}. */
  String compare() default "";

  /** The key's namespace, as in {@link Idempotent#name()}. */
  String name() default "";

  /** How long the response is replayed. The default is {@code idempotent.http.ttl}. */
  long ttl() default Idempotent.CONFIGURED_TTL;

  /** The unit of {@link #ttl()}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /** Exceptions after which the work may have been done, as in {@link Idempotent#keepOn()}. */
  Class<? extends Throwable>[] keepOn() default {};

  /** SpEL over {@code #result}, the handler's value, as in {@link Idempotent#releaseIf()}. */
  String releaseIf() default "";

  /** How long a dead holder keeps a retry out, as in {@link Idempotent#lease()}. */
  String lease() default "";

  /** How long a retry waits for the running request, as in {@link Idempotent#waitFor()}. */
  String waitFor() default "";

  /** Whether the key is also recorded in the database, as in {@link Idempotent#durable()}. */
  boolean durable() default false;

  /** Whether a retry carries on from the last step, as in {@link Idempotent#resumable()}. */
  boolean resumable() default false;
}
