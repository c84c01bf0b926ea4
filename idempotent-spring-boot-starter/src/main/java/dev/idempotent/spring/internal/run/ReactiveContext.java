package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;
import java.security.Principal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Where a subscription comes from: what its Reactor context says, over what else is known. */
public record ReactiveContext(ContextView view, @Nullable String principal, CallContext request)
    implements CallContext {

  private static final boolean SECURITY_PRESENT =
      isPresent("org.springframework.security.core.context.ReactiveSecurityContextHolder");
  private static final boolean WEB_PRESENT =
      isPresent("org.springframework.web.server.ServerWebExchange");

  /** Returns the context; {@code otherwise} stands in where the subscriber has no exchange. */
  public static Mono<CallContext> of(ContextView view, CallContext otherwise) {
    Mono<CallContext> request = WEB_PRESENT ? ExchangeContext.in(view) : Mono.empty();
    Mono<String> principal = SECURITY_PRESENT ? Security.principal() : Mono.empty();
    return request
        .defaultIfEmpty(otherwise)
        .zipWith(
            principal.singleOptional(),
            (known, name) -> new ReactiveContext(view, name.orElse(known.principal()), known));
  }

  /** Spring Security hands out a principal even for a caller who is nobody. */
  static boolean isSomebody(Principal principal) {
    return !SECURITY_PRESENT || Security.isSomebody(principal);
  }

  @Override
  public @Nullable String header(String name) {
    return request.header(name);
  }

  @Override
  public @Nullable Object attribute(String name) {
    Object attribute = request.attribute(name);
    return attribute != null ? attribute : view.getOrEmpty(name).orElse(null);
  }

  @Override
  public @Nullable String sessionId() {
    return request.sessionId();
  }

  @Override
  public @Nullable String address() {
    return request.address();
  }

  @Override
  public @Nullable String requestLine() {
    return request.requestLine();
  }

  @Override
  public Locale locale() {
    return request.locale();
  }

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, ReactiveContext.class.getClassLoader());
  }

  private static final class Security {
    static Mono<String> principal() {
      return ReactiveSecurityContextHolder.getContext()
          .<Principal>mapNotNull(SecurityContext::getAuthentication)
          .filter(Security::isSomebody)
          .map(Principal::getName);
    }

    static boolean isSomebody(Principal principal) {
      return !(principal instanceof Authentication authentication)
          || new AuthenticationTrustResolverImpl().isAuthenticated(authentication);
    }
  }
}
