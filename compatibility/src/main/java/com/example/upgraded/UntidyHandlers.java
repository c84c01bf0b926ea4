package com.example.upgraded;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.NoRepeatSubmit;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.context.annotation.Profile;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Handlers and callers that today's version names in another way than the release. */
@RestController
@RequestMapping("/untidy")
@Profile("!webflux")
public class UntidyHandlers {

  private final Work work;

  UntidyHandlers(Work work) {
    this.work = work;
  }

  @ModelAttribute
  public Draft draft() {
    return new Draft();
  }

  @PostMapping("/loaded")
  @NoRepeatSubmit(ttl = 600)
  public Receipt loaded(@ModelAttribute Draft draft) {
    return work.run();
  }

  @PostMapping("/text")
  @Idempotent(onDuplicate = OnDuplicate.REPLAY)
  public Receipt text(@RequestBody String json) {
    return work.run();
  }

  @PostMapping("/request")
  @NoRepeatSubmit(ttl = 600)
  public Receipt request(@RequestParam String id, HttpServletRequest request) {
    return work.run();
  }

  /** A form's object that the server provides. */
  public static class Draft {
    private String id;

    public String getId() {
      return id;
    }

    public void setId(String id) {
      this.id = id;
    }
  }

  record Member(String login, String plan) {}

  record Account(String login, String passwordHash) {}

  /** Signs in whoever names a kind of principal in the header {@code Sign-In}. */
  @Component
  @Profile("!webflux")
  static class SignInByHeader implements WebMvcConfigurer, HandlerInterceptor {

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      String kind = request.getHeader("Sign-In");
      if (kind != null) {
        Object principal =
            kind.equals("member")
                ? new Member("ann", "gold")
                : new Account("ann", "hashed-password");
        Jwt token =
            Jwt.withTokenValue("token").header("alg", "none").subject("ann").issuer("shop").build();
        SecurityContextHolder.setContext(
            new SecurityContextImpl(
                kind.equals("jwt")
                    ? new JwtAuthenticationToken(token, List.of())
                    : UsernamePasswordAuthenticationToken.authenticated(
                        principal, null, List.of())));
      }
      return true;
    }
  }
}
