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
 *
 * <ul>
 *   <li>Last means last to reach the store. Of calls that race, exactly one runs, and it may be any
 *       of them. It is no lock: the next burst's call can start while this one's still runs.
 *   <li>Calls that one thread makes in turn are never a burst, unless the method is {@code @Async}.
 *       A publisher or {@code suspend} function waits without a thread, unless that thread has a
 *       servlet request or a transaction. The last call of a {@code Mono} runs even if its
 *       subscriber has left.
 *   <li>If the store loses the key meanwhile, nothing runs for that burst. If it is down, calls get
 *       503, or all run with {@code on-store-failure: proceed}. Each call costs three round trips,
 *       and shows only in the store's meters.
 *   <li>It is refused on listeners, and where callers do not expect to be blocked: WebFlux handlers
 *       that return no publisher, and methods that return a {@code CompletionStage} and are neither
 *       a Spring MVC handler nor {@code @Async}.
 * </ul>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Debounce {

  /**
   * SpEL for what makes calls one burst, such as {@code #draft.id}. Empty: the caller and, on a
   * handler, the HTTP method and path.
   *
   * <p>The query and body are left out, since they change within a burst. A method that has
   * parameters and is no handler needs a key. All callers share an explicit key unless it includes
   * {@code caller}.
   */
  String key() default "";

  /**
   * How long no later call must arrive, such as {@code "300ms"}.
   *
   * <p>From 1 ms to 1 minute. A bare number is seconds, and placeholders work.
   */
  String window() default "300ms";
}
