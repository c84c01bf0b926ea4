package dev.idempotent.spring.sameness;

import static dev.idempotent.spring.sameness.Sent.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.annotation.Order;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

class SameCallerOnMvcTest extends SameCallerCases {

  @Override
  TestApp application() {
    return onMvc(Handlers.class, WrittenKeys.class, TokenFilter.class, Forms.class);
  }

  @Test
  void aFreshTokenIsValidForAPrincipalThatIsAPlainObject() {
    String token = json("/token", "").with("Sign-In", "plain ann").to(app);

    assertThat(json("/submit", "").with("Sign-In", "plain bob", "Submit-Token", token).to(app))
        .isEqualTo("token_invalid");
    runs(json("/submit", "").with("Sign-In", "plain ann", "Submit-Token", token));
  }

  @RestController
  static class Forms {
    @Autowired SubmitTokens tokens;

    @PostMapping("/token")
    public String token() {
      return tokens.issue();
    }

    @PostMapping("/submit")
    @SubmitToken
    public String submit() {
      return run();
    }
  }

  @Order(0)
  static class TokenFilter implements jakarta.servlet.Filter, WebMvcConfigurer {
    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
        throws IOException, ServletException {
      HttpServletRequest request = (HttpServletRequest) in;
      request.getSession(request.getHeader("Start-Session") != null);
      if (request.getHeader("Sign-In") != null) {
        SecurityContextHolder.setContext(
            new SecurityContextImpl(signIn(request.getHeader("Sign-In"))));
      }
      try {
        chain.doFilter(in, out);
      } finally {
        SecurityContextHolder.clearContext();
      }
    }

    @Override
    public void addArgumentResolvers(
        List<org.springframework.web.method.support.HandlerMethodArgumentResolver> resolvers) {
      resolvers.add(
          new org.springframework.security.web.method.annotation
              .AuthenticationPrincipalArgumentResolver());
    }
  }
}
