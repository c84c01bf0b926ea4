package dev.idempotent.spring.internal.run;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

/** Asks Spring Security who calls, where the application has it. */
final class Principals {

  private Principals() {}

  static @Nullable Principal onThread() {
    Principal principal = Libraries.SECURITY ? Security.onThread() : null;
    return principal != null && isSomebody(principal) ? principal : null;
  }

  /** Spring Security hands out a principal even for a caller who is nobody. */
  static boolean isSomebody(Principal principal) {
    return !Libraries.SECURITY || Security.isSomebody(principal);
  }

  /** A class of its own, since Reactor is optional too. */
  static final class Reactive {
    private Reactive() {}

    static Mono<Principal> inContext() {
      return ReactiveSecurityContextHolder.getContext()
          .<Principal>mapNotNull(context -> context.getAuthentication())
          .filter(Principals::isSomebody);
    }
  }

  private static final class Security {
    static @Nullable Principal onThread() {
      return SecurityContextHolder.getContext().getAuthentication();
    }

    static boolean isSomebody(Principal principal) {
      return !(principal instanceof Authentication authentication)
          || new AuthenticationTrustResolverImpl().isAuthenticated(authentication);
    }
  }
}
