package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Turns a request with a submit token into a call whose key is the token's id. */
final class TokenCheck {
  static final String FIELD = "_submitToken";

  private TokenCheck() {}

  /** Checks the token's signature now, and that it is still in force once its key is claimed. */
  static GuardedInvocation start(GuardedInvocation invocation, SignedTokens tokens) {
    if (!(RequestContextHolder.getRequestAttributes()
        instanceof ServletRequestAttributes current)) {
      throw new IllegalStateException(
          "@SubmitToken needs a Spring MVC request, and this thread has none: "
              + invocation.policy().method());
    }
    HttpServletRequest request = current.getRequest();
    SignedTokens.Presented presented = tokens.authenticate(tokenOf(request, tokens));
    request.setAttribute(Policy.TOKEN_ID, presented.token().id());
    return invocation.checking(() -> tokens.confirm(presented));
  }

  private static @Nullable String tokenOf(HttpServletRequest request, SignedTokens tokens) {
    String header = request.getHeader("Submit-Token");
    String sent = StringUtils.hasText(header) ? header : request.getParameter(FIELD);
    return sent == null
            && header == null
            && request.getAttribute(TestToken.ATTRIBUTE) instanceof TestToken token
        ? token.text(tokens)
        : sent;
  }
}
