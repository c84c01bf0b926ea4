package dev.idempotent.spring.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.test.IdempotencyClock;
import dev.idempotent.spring.testing.TestApp;
import jakarta.servlet.http.HttpServletResponse;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import tools.jackson.databind.JsonNode;

class RulesOnMvcTest extends RuleCases {
  @Override
  TestApp stack() {
    return TestApp.of(RuledApi.class, Setup.class, Handlers.class)
        .withMvc()
        .withJdbc()
        .properties("server.servlet.context-path=/shop");
  }

  @Test
  void aReplayComesAfterMethodSecurity() {
    String key = assertReplayed("POST", "/v1/secured", 200);
    app.getBean("allowed", AtomicBoolean.class).set(false);

    assertThat(send("POST", "/v1/secured", "Idempotency-Key", key).statusCode()).isEqualTo(403);
  }

  @Test
  void aHandlerThatAnotherCallsIsPartOfThatOnesWork() {
    assertThat(send("POST", "/calls-another").statusCode()).isEqualTo(200);
    assertRunsAgain("POST", "/calls-another", 200);
    assertReplayed("POST", "/v1/calls-another", 200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"returned", "set"})
  void aDurableRowKeepsAFinalErrorWhenTheStoreHasLostIt(String how) {
    String key = assertReplayed("POST", "/ledger?status=402&how=" + how, 402);
    app.getBean(IdempotencyClock.class).advance(Duration.ofDays(2));
    HttpResponse<String> late =
        send("POST", "/ledger?status=402&how=" + how, "Idempotency-Key", key);

    assertThat(late.statusCode()).isEqualTo(402);
    assertThat(late.headers().firstValue("Idempotent-Replayed")).contains("true");
    assertRunsAgain("POST", "/ledger?status=403&how=" + how, 403);
  }

  @ParameterizedTest
  @ValueSource(strings = {"thrown", "rolled-back"})
  void aFinalErrorIsStoredAlthoughItsTransactionIsRolledBack(String how) {
    assertReplayed("POST", "/ledger?status=402&how=" + how, 402);
    assertRunsAgain("POST", "/ledger?status=403&how=" + how, 403);
  }

  @Test
  void openApiShowsTheHeaderOnlyWhereItCounts() {
    JsonNode paths = json("/v3/api-docs").get("paths");

    assertThat(header(paths, "/v1/owners/{id}/pets", "post")).isEqualTo("required");
    assertThat(header(paths, "/v1/any", "patch")).isEqualTo("required");
    assertThat(header(paths, "/v1/optional/any", "post")).isEqualTo("optional");
    assertThat(header(paths, "/v1/carts", "post")).isEqualTo("optional");
    assertThat(header(paths, "/v1/carts", "get")).isEqualTo("none");
    assertThat(header(paths, "/v1/any", "get")).isEqualTo("none");
    assertThat(header(paths, "/old/any", "post")).isEqualTo("none");
    assertThat(header(paths, "/v1/search", "post")).isEqualTo("none");
    assertThat(paths.get("/v1/charges/set/{status}").at("/post/description").asString())
        .contains("for 2h, unless that was an error other than 402 or 410");
    assertThat(paths.get("/likes/{id}").at("/post/responses").propertyNames()).contains("409");
    assertThat(paths.toString()).doesNotContain("x-idempotent");
  }

  private static String header(JsonNode paths, String path, String method) {
    return paths
        .required(path)
        .required(method)
        .path("parameters")
        .valueStream()
        .filter(parameter -> parameter.get("name").asString().equals("Idempotency-Key"))
        .map(parameter -> parameter.path("required").asBoolean(false) ? "required" : "optional")
        .findFirst()
        .orElse("none");
  }

  @EnableMethodSecurity
  @ImportAutoConfiguration({
    SpringDocConfiguration.class,
    SpringDocConfigProperties.class,
    SpringDocWebMvcConfiguration.class
  })
  static class Setup implements WebMvcConfigurer {
    @Override
    public void configurePathMatch(PathMatchConfigurer paths) {
      paths.addPathPrefix("/v1", RuledApi.Prefixed.class::equals);
    }

    @Bean
    AtomicBoolean allowed() {
      return new AtomicBoolean(true);
    }

    @Bean
    RouterFunction<ServerResponse> routes() {
      HandlerFunction<ServerResponse> run = request -> ServerResponse.ok().body("run 0");
      return RouterFunctions.route()
          .path("/v1", v1 -> v1.POST("/functional", run).GET("/elsewhere", run))
          .POST("/elsewhere", run)
          .build();
    }
  }

  @RestController
  static class Handlers {
    private final RuledApi.Owners owners;

    Handlers(RuledApi.Owners owners) {
      this.owners = owners;
    }

    @PostMapping("/v1/charges/set/{status}")
    public int set(@PathVariable int status, HttpServletResponse response) {
      response.setStatus(status);
      return RuledApi.RUNS.incrementAndGet();
    }

    @PostMapping("/v1/secured")
    @PreAuthorize("@allowed.get()")
    public int secured() {
      return RuledApi.RUNS.incrementAndGet();
    }

    @PostMapping({"/calls-another", "/v1/calls-another"})
    public String callsAnother() {
      return owners.add("Ann").block();
    }

    @PostMapping("/ledger")
    @Transactional
    public Object book(
        @RequestParam int status, @RequestParam String how, HttpServletResponse response) {
      if (how.equals("set")) {
        return set(status, response);
      }
      int run = RuledApi.RUNS.incrementAndGet();
      if (how.equals("thrown")) {
        throw new RuledApi.Declined(status);
      }
      if (how.equals("rolled-back")) {
        TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
      }
      return ResponseEntity.status(status).body(run);
    }

    @ExceptionHandler({RuledApi.Declined.class, AccessDeniedException.class})
    public ResponseEntity<Integer> refused(RuntimeException refusal) {
      return ResponseEntity.status(refusal instanceof RuledApi.Declined card ? card.status : 403)
          .body(RuledApi.RUNS.get());
    }
  }
}
