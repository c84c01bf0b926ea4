package dev.idempotent.spring.web;

import dev.idempotent.OnDuplicate;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets a Spring MVC handler run only with a one-time token from {@link SubmitTokens}, sent in the
 * {@code Submit-Token} header or the {@code _submitToken} field.
 *
 * <p>Only success spends the token. After an exception or a validation error it can be sent again.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface SubmitToken {

  /**
   * What a second submit with the same token gets. By default it is refused. With {@link
   * OnDuplicate#REPLAY} it waits for the first and gets its redirect, so that a double-click ends
   * on the confirmation page. {@link OnDuplicate#SKIP} is not supported.
   */
  OnDuplicate onDuplicate() default OnDuplicate.DEFAULT;
}
