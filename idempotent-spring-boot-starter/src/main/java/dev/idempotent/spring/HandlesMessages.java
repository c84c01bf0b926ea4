package dev.idempotent.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says that an {@code @Idempotent} method handles messages, although it is no listener that the
 * starter knows: a service that an unguarded listener calls, or the consumer of another source.
 *
 * <p>The method gets a listener's defaults, so a finished duplicate is skipped. While its key is
 * held or the store is down, a call waits on its thread, without limit, and throws only if the
 * listener or the application stops, or after one lease in a transaction that holds other keys. Do
 * not call such a method from a request.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface HandlesMessages {

  /**
   * The consumer group or queue, which gets keys of its own; may hold placeholders. Empty: that of
   * the message that the thread is handling, if the starter knows its source.
   */
  String value() default "";
}
