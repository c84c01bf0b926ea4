package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.internal.run.CallContexts;
import jakarta.servlet.http.HttpServletRequest;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * Checks the signature of the request's token, and leaves the rest to {@link TokenConfirmation}.
 *
 * @param guarded takes the invocation through the life cycle, under the key in {@link #TOKEN_ID}
 */
record TokenInterceptor(SignedTokens tokens, CallContexts contexts, MethodInterceptor guarded)
    implements MethodInterceptor {

  static final String TOKEN_ID = "dev.idempotent.submitTokenId";

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    if (!(RequestContextHolder.getRequestAttributes()
        instanceof ServletRequestAttributes current)) {
      throw new IllegalStateException(
          "@SubmitToken needs a Spring MVC request, and this thread has none: "
              + invocation.getMethod());
    }
    HttpServletRequest request = current.getRequest();
    String header = request.getHeader("Submit-Token");
    SignedTokens.Presented presented =
        tokens.authenticate(
            StringUtils.hasText(header) ? header : request.getParameter("_submitToken"),
            contexts.current());
    request.setAttribute(TOKEN_ID, presented.token().id());
    Runnable confirmation = () -> tokens.confirm(presented);
    ((ProxyMethodInvocation) invocation).setUserAttribute(TokenConfirmation.CHECK, confirmation);
    return guarded.invoke(invocation);
  }
}
