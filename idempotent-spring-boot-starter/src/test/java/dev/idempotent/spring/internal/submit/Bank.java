package dev.idempotent.spring.internal.submit;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.Tier;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Controller;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** Two instances of one application, with Spring Security and tenants, that the tests share. */
final class Bank {

  private static RedisServer redis;

  static final Queue<String> RUNS = new ConcurrentLinkedQueue<>();
  static final ConfigurableApplicationContext APP = app().start();
  private static final ConfigurableApplicationContext OTHER = app().start();
  static final Http A = new Http(TestApp.url(APP));
  static final Http B = new Http(TestApp.url(OTHER));

  private Bank() {}

  /** A Redis of its own, since tests flush it and count its keys. */
  static synchronized RedisServer redis() {
    if (redis == null) {
      redis = RedisServer.start();
    }
    return redis;
  }

  /** Empties Redis for good: an outcome that was still unwritten would bring its key back. */
  static void loseData() {
    TestApp.settledStore(APP);
    TestApp.settledStore(OTHER);
    redis().cli("FLUSHALL");
  }

  private static TestApp app() {
    TestApp app =
        TestApp.of(Setup.class)
            .withMvc()
            .with("Thymeleaf", "Security", "SecurityFilter", "ServletWebSecurity")
            .properties("idempotent.key-prefix=bank:", "idempotent.token.endpoint-enabled=true");
    return Tier.isQuick() ? app : app.withRedis(redis().host(), redis().port());
  }

  static int runs(String what) {
    return Collections.frequency(RUNS, what);
  }

  /** Returns the headers of a signed-in user, followed by the others. */
  static String[] as(String user, String... others) {
    String[] headers = new String[others.length + 2];
    headers[0] = "Authorization";
    headers[1] =
        "Basic "
            + Base64.getEncoder()
                .encodeToString((user + ":" + System.nanoTime()).getBytes(StandardCharsets.UTF_8));
    System.arraycopy(others, 0, headers, 2, others.length);
    return headers;
  }

  /** Returns the status, and for one of our errors its code too. */
  static String outcome(HttpResponse<String> response) {
    return response.headers().firstValue("Content-Type").orElse("").contains("problem")
        ? response.statusCode() + " " + member(response, "code")
        : String.valueOf(response.statusCode());
  }

  static String member(HttpResponse<String> response, String name) {
    return JsonMapper.shared().readTree(response.body()).path(name).asString();
  }

  @EnableWebSecurity
  @Import({Api.class, Pages.class, StackingTest.Orders.class})
  static class Setup {
    /** Any password will do, so that a user's requests share nothing but the principal. */
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      return http.authenticationManager(
              attempt ->
                  UsernamePasswordAuthenticationToken.authenticated(
                      attempt.getName(), null, List.of()))
          .httpBasic(Customizer.withDefaults())
          .csrf(csrf -> csrf.ignoringRequestMatchers("/api/**", "/idempotent/**"))
          .build();
    }

    @Bean
    KeyScope tenant() {
      return context -> Objects.requireNonNullElse(context.header("X-Tenant"), "main");
    }
  }

  record Transfer(@NotBlank String payee) {}

  record Draft(String id, String text) {}

  record Quote(String price, String token) {}

  @RestController
  static class Api {
    private final SubmitTokens tokens;

    Api(SubmitTokens tokens) {
      this.tokens = tokens;
    }

    @GetMapping("/api/quote")
    Quote quote() {
      return new Quote("9.90", tokens.issue());
    }

    @SubmitToken
    @PostMapping("/api/transfers")
    ResponseEntity<Void> transfer(@RequestBody Transfer transfer) {
      return send(transfer);
    }

    @SubmitToken
    @PostMapping("/api/refunds")
    void refund() {}

    @NoRepeatSubmit(ttl = 5, timeUnit = TimeUnit.MINUTES, message = "Already sent")
    @PostMapping("/api/accounts/{account}/transfers")
    ResponseEntity<Void> transfer(@PathVariable String account, @RequestBody Transfer transfer) {
      return send(transfer);
    }

    @NoRepeatSubmit
    @PostMapping("/api/likes")
    void like(@RequestBody Map<String, Object> like) {
      RUNS.add("like");
    }

    @Debounce(key = "{caller, #draft.id}", window = "2s")
    @PostMapping("/api/drafts")
    void save(@RequestBody Draft draft) {
      RUNS.add(draft.text());
    }

    @Debounce(window = "2s")
    @PostMapping("/api/search/{index}")
    void search(HttpServletRequest request) {
      RUNS.add(request.getParameter("q"));
    }

    private static ResponseEntity<Void> send(Transfer transfer) {
      RUNS.add(transfer.payee());
      if (transfer.payee().startsWith("crash")) {
        throw new IllegalStateException("The ledger is down");
      }
      return ResponseEntity.status(transfer.payee().startsWith("poor") ? 402 : 201).build();
    }
  }

  @Controller
  static class Pages {
    @GetMapping("/transfers")
    String form(Transfer transfer) {
      return "submit/transfer";
    }

    @SubmitToken
    @PostMapping("/transfers")
    String submit(@Valid Transfer transfer, BindingResult errors) {
      if (errors.hasErrors()) {
        return "submit/transfer";
      }
      RUNS.add(transfer.payee());
      return "redirect:/transfers";
    }
  }
}
