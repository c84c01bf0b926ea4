package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/** What a thread knows without a request: its locale, and Spring Security's principal. */
public class ThreadContext implements CallContext {

  private static final boolean SECURITY_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.core.context.SecurityContextHolder",
          ThreadContext.class.getClassLoader());

  @Override
  public @Nullable String principal() {
    return SECURITY_PRESENT ? Security.principal() : null;
  }

  @Override
  public Locale locale() {
    return LocaleContextHolder.getLocale();
  }

  private static final class Security {
    static @Nullable String principal() {
      Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
      return authentication != null
              && new AuthenticationTrustResolverImpl().isAuthenticated(authentication)
          ? authentication.getName()
          : null;
    }
  }
}
