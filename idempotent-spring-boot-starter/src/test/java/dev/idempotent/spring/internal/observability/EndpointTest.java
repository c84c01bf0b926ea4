package dev.idempotent.spring.internal.observability;

import static dev.idempotent.spring.internal.observability.Payments.SUCCEED;
import static dev.idempotent.spring.internal.observability.Payments.TIME_OUT;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.idempotent.servers.Ports;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.test.web.reactive.server.WebTestClient.BodyContentSpec;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag("slow")
class EndpointTest {

  private static final String EXPOSED = "management.endpoints.web.exposure.include=idempotent";
  private static final String WRITABLE = "management.endpoint.idempotent.access=unrestricted";
  private static final WebTestClient CLIENT =
      WebTestClient.bindToServer(new JdkClientHttpConnector())
          .responseTimeout(Duration.ofMinutes(1))
          .build();

  @Test
  void exposureAloneAllowsNoFreeingAndAStoreThatIsDownIs503() {
    try (ConfigurableApplicationContext app =
        withActuator(TestApp.of(Payments.class, Charges.class).withMvc())
            .withRedis(Ports.HOST, Ports.free())
            .properties(EXPOSED, "idempotent.store-timeout=200ms")
            .start()) {
      send(app, HttpMethod.DELETE, "/keys?operation=pay&key=1", 405);
      send(app, HttpMethod.DELETE, "/results?operation=pay&key=1", 405);
      markDone(app, "\"operation\": \"pay\", \"key\": \"1\"", 405);
      send(app, HttpMethod.GET, "/keys?state=outcome_unknown", 503);
      send(app, HttpMethod.GET, "/keys?operation=pay&key=1&tenant=acme", 400);
      send(app, HttpMethod.GET, "/keys?operation=charge&key=1", 400);
      send(app, HttpMethod.GET, "/keys?operation=pay&key=1", 503)
          .jsonPath("code")
          .isEqualTo("store_unavailable");
    }
  }

  @Test
  void thereIsNoEndpointUntilItIsExposed() {
    try (ConfigurableApplicationContext app = withActuator(TestApp.of()).start()) {
      assertThat(app.getBeansOfType(IdempotentEndpoint.class)).isEmpty();
    }
  }

  @Nested
  class OnMvc extends Cases {
    OnMvc() {
      super(TestApp.of(Payments.class, Acme.class).withMvc());
    }
  }

  @Nested
  @Tag("slow")
  class OnWebFlux extends Cases {
    OnWebFlux() {
      super(
          TestApp.of(Payments.class, Acme.class)
              .web(WebApplicationType.REACTIVE)
              .with("NettyReactiveWebServer", "HttpHandler", "WebFlux", "Codecs", "Jackson"));
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {

    @AutoClose private final ConfigurableApplicationContext app;
    private final Payments payments;

    Cases(TestApp web) {
      app =
          withActuator(web)
              .properties(EXPOSED, WRITABLE, "idempotent.operations.pay.ttl=10m")
              .start();
      payments = app.getBean(Payments.class);
    }

    @Test
    void operationsAreListedWithTheirEffectiveSettings() {
      send(app, HttpMethod.GET, "", 200)
          .json(
              """
              {"operations": [
                {"name": "pay", "annotation": "Idempotent", "ttl": "PT10M", "onDuplicate": "reject",
                 "method": "dev.idempotent.spring.internal.observability.Payments.pay(String, Runnable)",
                 "onStoreFailure": "reject", "durable": false,
                 "keepOn": ["java.net.SocketTimeoutException"]},
                {"name": "shop:refund", "ttl": "PT5M", "lease": "PT1M", "waitFor": "PT2S"}]}""");
    }

    @Test
    void aKeyWhoseOutcomeIsUnknownIsFoundAndFreedAndItsRetryRuns() {
      String query = "/keys?key=" + TestApp.prefix(app) + "acme:pay:7";
      assertThatRuntimeException().isThrownBy(() -> payments.pay("7", TIME_OUT));
      assertRefused("outcome_unknown", () -> payments.pay("7", SUCCEED));

      send(app, HttpMethod.GET, query, 200).json("{\"state\": \"outcome_unknown\"}");
      send(app, HttpMethod.DELETE, query, 200).json("{\"freed\": true}");
      send(app, HttpMethod.DELETE, query, 200).json("{\"state\": \"free\", \"freed\": false}");

      payments.pay("7", SUCCEED);
    }

    @Test
    void aKeyWhoseOutcomeIsUnknownIsListedUntilItIsMarkedDone() {
      String key = TestApp.prefix(app) + "acme:pay:6";
      String named = "\"operation\": \"pay\", \"tenant\": \"acme\", \"key\": \"6\"";
      markDone(app, named, 400);
      assertThatRuntimeException().isThrownBy(() -> payments.pay("6", TIME_OUT));
      assertThat(unknown()).containsExactly(new KeyList.Listed(key, "pay", null, null));
      send(app, HttpMethod.GET, "/keys?state=outcome_unknown", 200).jsonPath("keys").isArray();

      markDone(app, named, 200).json("{\"state\": \"outcome_unknown\", \"markedDone\": true}");

      assertThat(unknown()).isEmpty();
      assertRefused("duplicate_request", () -> payments.pay("6", SUCCEED));
      markDone(app, named, 200).json("{\"state\": \"done\", \"markedDone\": false}");
    }

    @Test
    @Tag("server")
    void aSilentHolderIsListedButNotTheTokensSecret() {
      String dead = TestApp.prefix(app) + "acme:block:1";
      String secret = TestApp.prefix(app) + "#submit-tokens";
      for (String key : List.of(dead, secret)) {
        RedisServer.shared().cli("SET", key, "1:R:0123456789abcdef:300000", "PX", "200000");
      }

      assertThat(unknown())
          .singleElement()
          .satisfies(
              listed -> {
                assertThat(listed.key()).isEqualTo(dead);
                assertThat(Duration.parse(listed.age()))
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(100));
              });
      markDone(app, "\"key\": \"" + secret + "\"", 400);
      markDone(app, "\"key\": \"" + dead + "\"", 200);
      assertThat(unknown()).isEmpty();
    }

    @Test
    void aListingNeedsAKnownStateAndNothingElse() {
      send(app, HttpMethod.GET, "/keys?state=unfinished", 200).json("{\"keys\": []}");
      for (String query :
          List.of(
              "", "?state=done", "?state=unfinished&operation=pay", "?state=unfinished&cursor=!")) {
        send(app, HttpMethod.GET, "/keys" + query, 400);
      }
    }

    private List<KeyList.Listed> unknown() {
      List<KeyList.Listed> all = new ArrayList<>();
      for (String cursor = ""; cursor != null; ) {
        KeyList page =
            (KeyList)
                app.getBean(IdempotentEndpoint.class)
                    .find("keys", null, null, null, null, "outcome_unknown", cursor);
        all.addAll(page.keys());
        cursor = page.next();
      }
      return all;
    }

    @Test
    void aKeyThatIsStoredAsAHashIsFoundByItsTextInItsTenantAlone() {
      String id = "订单/1,2 & +\n" + "x".repeat(300);
      String query = "/keys?operation=shop:refund&key=" + URLEncoder.encode(id, UTF_8);
      payments.refund(id);

      send(app, HttpMethod.GET, query + "&tenant=acme", 200).json("{\"state\": \"done\"}");
      send(app, HttpMethod.GET, query + "&tenant=other", 200).json("{\"state\": \"free\"}");
      send(app, HttpMethod.GET, query, 400);
    }

    @Test
    void aRunningCallsKeyIsFreedOnlyByForce() {
      String query = "/keys?tenant=acme&operation=pay&key=8";
      Gate gate = new Gate();
      CompletableFuture<Void> call = gate.holding(() -> payments.pay("8", gate::pass));

      send(app, HttpMethod.DELETE, query, 400);
      send(app, HttpMethod.DELETE, query.replace("keys", "results"), 400);
      markDone(app, "\"key\": \"" + TestApp.prefix(app) + "acme:pay:8\"", 400);
      send(app, HttpMethod.GET, query, 200).json("{\"state\": \"in_progress\"}");
      send(app, HttpMethod.DELETE, query + "&force=true", 200).json("{\"freed\": true}");

      gate.open();
      call.join();
    }

    @Test
    @Tag("server")
    void aStoredResultIsNeverShown() {
      String key = TestApp.prefix(app) + "acme:pay:9";
      RedisServer.shared().cli("SET", key, "1:D:0123456789abcdef:card 4242");

      send(app, HttpMethod.GET, "/keys?key=" + key, 200)
          .jsonPath("$.*")
          .value(
              (Iterable<Object> values) -> assertThat(values).containsExactly(key, "done", false));
    }

    @Test
    @Tag("server")
    void whatElseRedisHoldsIsOutOfReach() {
      String session = "session:" + TestApp.prefix(app);
      RedisServer.shared().cli("SET", session, "alice");

      send(app, HttpMethod.DELETE, "/keys?force=true&key=" + session, 400);

      assertThat(RedisServer.shared().cli("GET", session)).isEqualTo("alice");
    }
  }

  private static TestApp withActuator(TestApp app) {
    return app.with("Endpoint", "WebEndpoint", "ManagementContext", "JacksonEndpoint");
  }

  private static BodyContentSpec markDone(
      ConfigurableApplicationContext app, String members, int status) {
    return CLIENT
        .post()
        .uri(TestApp.url(app) + "/actuator/idempotent/keys")
        .contentType(MediaType.APPLICATION_JSON)
        .bodyValue("{\"state\": \"done\", " + members + "}")
        .exchange()
        .expectStatus()
        .isEqualTo(status)
        .expectBody();
  }

  private static BodyContentSpec send(
      ConfigurableApplicationContext app, HttpMethod method, String path, int status) {
    return CLIENT
        .method(method)
        .uri(URI.create(TestApp.url(app) + "/actuator/idempotent" + path))
        .exchange()
        .expectStatus()
        .isEqualTo(status)
        .expectBody();
  }

  @RestController
  static class Charges {
    @PostMapping("/charges")
    @IdempotencyKey(name = "charge")
    public void charge() {}
  }

  static class Acme implements KeyScope {
    @Override
    public String scope(CallContext context) {
      return "acme";
    }
  }
}
