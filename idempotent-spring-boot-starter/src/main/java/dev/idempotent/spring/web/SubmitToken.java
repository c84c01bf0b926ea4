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
 *
 * <ul>
 *   <li>A token is spent for all handlers, and each tab can have its own. One that was issued
 *       before the visitor had a session is bound to the client's address, and still works once the
 *       session exists. Signing in makes another caller.
 *   <li>With {@code idempotent.token.auto-field}, a Thymeleaf POST form gets the field if its
 *       {@code th:action}, its {@code action} or else the page's URL leads to such a handler. Other
 *       forms cost no store access. Spring Security's CSRF field and your {@code
 *       RequestDataValueProcessor} work beside it. Where the target comes from {@code formaction},
 *       {@code <base>}, a script or another host, write the field yourself, with the value {@code
 *       ${@submitTokens.issue()}}.
 *   <li>Your security rules, CSRF protection included, apply to the token endpoint. With {@code
 *       idempotent.enabled=false} it remains, and every submit is let through.
 *   <li>While the store is down, a template gets its token after one {@code store-timeout}. The
 *       submit gets 503, even with {@code on-store-failure: proceed}, until the store is back. If
 *       that instance had not yet issued or checked a token, it is {@code token_invalid} instead.
 * </ul>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface SubmitToken {

  /**
   * What a second submit with the same token gets. By default it is refused. With {@link
   * OnDuplicate#REPLAY} it waits for the first and gets its redirect, so that a double-click ends
   * on the confirmation page. {@link OnDuplicate#SKIP} is not supported.
   *
   * <ul>
   *   <li>If the first submit failed, the second runs. If the first answered with a page or JSON,
   *       or its body was no form, the second gets {@code result_unavailable}. {@code REPLAY} is
   *       refused on an asynchronous handler.
   *   <li>Flash attributes are replayed if they are texts, booleans, ints, longs or lists of those.
   *       They are stored for the token's ttl, so keep secrets out of them. Any other object shows
   *       only if it is still in the visitor's session.
   *   <li>Arguments are bound before the token is checked. So if the handler ends its
   *       {@code @SessionAttributes} with {@code setComplete()}, a second submit fails without
   *       them. Call that in the next page's handler.
   * </ul>
   */
  OnDuplicate onDuplicate() default OnDuplicate.DEFAULT;
}
