package dev.idempotent.spring.web;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Of a burst of calls across all instances, runs only the last.
 *
 * <p>Each call waits for {@link #window()}. If another one with its key has arrived by then, it
 * ends as {@code superseded}; otherwise it runs.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Debounce {

  /**
   * SpEL for what makes calls one burst, such as {@code #draft.id}. Empty: the caller and, on a
   * handler, the HTTP method and path.
   */
  String key() default "";

  /** How long no later call must arrive, such as {@code "300ms"}. */
  String window() default "300ms";
}
