package dev.idempotent;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Runs a method once for each key, however often it is called and on however many instances.
 *
 * <p>The key is claimed before the method runs. A return completes it, so that duplicates are
 * turned away for {@link #ttl()}. A failure releases it, so that a retry runs.
 *
 * <p>Goes on a bean's method, on an interface's method, or on an annotation of your own. As with
 * all proxy-based advice, a call from within the same object is not seen.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {

  /** The {@link #ttl()} that stands for "as configured". */
  long CONFIGURED_TTL = Long.MIN_VALUE;

  /**
   * SpEL for what makes two calls the same, such as {@code #order.no} or {@code {#user, #no}}.
   * Empty: the caller and the content of the arguments.
   */
  String key() default "";

  /** How long duplicates are refused, from completion. The default is {@code idempotent.ttl}. */
  long ttl() default CONFIGURED_TTL;

  /** The unit of {@link #ttl()}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /**
   * The key's namespace; by default the full class name and the method's name. Set it to keep keys
   * across a renaming, or to share them between methods.
   */
  String name() default "";

  /** What a duplicate is told: text, or {@code {code}} from the {@code MessageSource}. */
  String message() default "";

  /** What a duplicate gets. */
  OnDuplicate onDuplicate() default OnDuplicate.DEFAULT;

  /**
   * With {@code REPLAY}, SpEL for what a retry must repeat, such as {@code {#payment.amount,
   * #payment.currency}}. Empty: the whole request.
   */
  String compare() default "";

  /**
   * With {@code REPLAY}, whether any caller who passes method security gets the result, and not
   * only the first one. For webhooks and background jobs.
   */
  boolean shared() default false;

  /** SpEL. When it is false, the call runs unguarded. */
  String condition() default "";

  /**
   * Exceptions, or causes, after which the work may have been done, such as a payment's time-out.
   * The key stays, and duplicates get {@code outcome_unknown}.
   */
  Class<? extends Throwable>[] keepOn() default {};

  /**
   * Exceptions, or causes, that mean "already done", such as a unique index's violation. The key
   * completes and the call is treated as a duplicate.
   */
  Class<? extends Throwable>[] duplicateOn() default {};

  /** SpEL over {@code #result}. When it is true, the key is freed although the method returned. */
  String releaseIf() default "";

  /**
   * If the holder dies, lets a retry in after this long, such as {@code "30s"}. Without a lease a
   * dead holder's key stays for the whole ttl. Listeners and durable methods default to 30 s.
   */
  String lease() default "";

  /** How long a duplicate waits for the running call's outcome, such as {@code "2s"}. */
  String waitFor() default "";

  /**
   * Also records the key in the database, inside the method's transaction, so that its writes
   * happen once even if Redis loses the key. Needs {@link #name()} and a transaction.
   */
  boolean durable() default false;

  /**
   * Lets the method record {@link IdempotentCall#step steps} in the database, so that a retry
   * carries on where the last attempt stopped. Needs {@link #name()}, and no
   * {@code @Transactional}.
   */
  boolean resumable() default false;
}
