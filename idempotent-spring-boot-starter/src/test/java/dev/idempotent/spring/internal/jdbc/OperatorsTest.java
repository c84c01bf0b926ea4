package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.NotInFingerprint;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import dev.idempotent.store.Change;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.Principal;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The endpoint, encryption and result-retention together, on the store and the durable rows. */
@Tag("slow")
class OperatorsTest {
  private static final String SECRET = "card 4242";
  private static final String K1 = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  @Nested
  @Tag("server")
  class OnRedisAndPostgresql extends Cases {
    OnRedisAndPostgresql() {
      super(Engine.POSTGRESQL, "redis");
    }
  }

  @Nested
  @Tag("long")
  class OnMariadbAlone extends Cases {
    OnMariadbAlone() {
      super(Engine.MARIADB, "jdbc");
    }
  }

  @Nested
  @Tag("long")
  class OnMemoryAndH2 extends Cases {
    OnMemoryAndH2() {
      super(Engine.H2, "memory");
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @ExtendWith(OutputCaptureExtension.class)
  abstract static class Cases {
    @AutoClose private final ConfigurableApplicationContext app;
    private final Http http;
    private final JdbcTemplate sql;

    private final Till till;
    private final String prefix;

    Cases(Engine engine, String kind) {
      app =
          engine
              .newDatabase()
              .app(Till.class, SignIn.class)
              .withMvc()
              .with(
                  "Endpoint",
                  "WebEndpoint",
                  "ManagementContext",
                  "JacksonEndpoint",
                  "EnvironmentEndpoint",
                  "ConfigurationPropertiesReportEndpoint")
              .properties(
                  "idempotent.store=" + kind,
                  "idempotent.jdbc.result-retention=1h",
                  "idempotent.encryption.current=k1",
                  "idempotent.encryption.keys.k1=${from-the-vault}",
                  "from-the-vault=" + K1,
                  "management.endpoints.web.exposure.include=idempotent,env,configprops",
                  "management.endpoint.env.show-values=always",
                  "management.endpoint.configprops.show-values=always",
                  "management.endpoint.idempotent.access=unrestricted")
              .start();
      http = new Http(TestApp.url(app));
      sql = app.getBean(JdbcTemplate.class);

      till = app.getBean(Till.class);
      prefix = TestApp.prefix(app);
    }

    @Test
    void resultsAndResponsesAreEncryptedInTheStoreAndTheTableAndComeBackFromBoth() {
      String result = till.pay("a", 5);
      String response = charge("a").body();

      assertThat(List.of(till.pay("a", 5), charge("a").body())).containsExactly(result, response);
      for (String key : List.of(prefix + "pay:a", prefix + "charge#header:user=alice:a")) {
        assertThat(List.of(inStore(key), inTable(key)))
            .allSatisfy(stored -> assertThat(stored).contains(":E1k1:").doesNotContain(SECRET));
        TestApp.settledStore(app).remove(key).join();
      }
      assertThat(List.of(till.pay("a", 5), charge("a").body())).containsExactly(result, response);
    }

    @Test
    void aFormsRedirectIsEncrypted() {
      String token = http.get("/token").body();
      http.post("/forms", "", "Submit-Token", token);

      assertThat(http.post("/forms", "", "Submit-Token", token).headers().firstValue("Location"))
          .contains("/thanks/4242");
      assertThat(inStore(prefix + "submit-token:" + Till.tokenId))
          .contains(":E1k1:")
          .doesNotContain("/thanks");
    }

    @Test
    void aReceiptThatIsCopiedToAnotherKeyGivesNoResultAndNoSecondRun(CapturedOutput log) {
      till.pay("b", 5);
      byte[] receipt =
          TestApp.settledStore(app).find(prefix + "pay:b").join().orElseThrow().result();
      TestApp.settledStore(app).claim(prefix + "pay:c", 1, Duration.ofMinutes(5)).join();
      TestApp.settledStore(app)
          .update(Change.complete(prefix + "pay:c", 1, Duration.ofMinutes(5), receipt))
          .join();

      for (int i = 0; i < 100; i++) {
        assertRefused("result_unavailable", () -> till.pay("c", 5));
      }

      assertThat(inTable(prefix + "pay:c")).isEmpty();
      assertThat(
              log.getAll().lines().filter(line -> line.contains("idempotent.encryption.keys.k1")))
          .hasSizeBetween(1, 50);
    }

    @Test
    void noEndpointShowsAKeyEvenWhereValuesAreShown() {
      assertThat(
              List.of(
                  http.get("/actuator/env").body(),
                  http.get("/actuator/configprops").body(),
                  app.getBean(IdempotentProperties.class).toString()))
          .allSatisfy(shown -> assertThat(shown).contains(prefix).doesNotContain(K1));
    }

    @Test
    void aResultLeavesTheTableBeforeItsKey() {
      String key = prefix + "pay:d";
      till.pay("d", 5);
      TestApp.settledStore(app).remove(key).join();

      sql.update(
          "UPDATE idempotent_key SET expires_at = expires_at - 3600000 WHERE key_text = ?", key);
      Database database = app.getBean(Databases.class).open(app.getBean(DataSource.class), false);
      database.submit(connection -> database.table.deleteExpired(connection, 500)).join();

      assertThat(inTable(key)).hasSize(89);
      assertRefused("result_unavailable", () -> till.pay("d", 5));
      assertRefused("key_reused", () -> till.pay("d", 6));
    }

    @Test
    void aTransactionThatIsOlderThanTheResultStillGetsIt() {
      app.getBean(TransactionTemplate.class)
          .executeWithoutResult(
              status -> {
                inTable("anything");
                String result = CompletableFuture.supplyAsync(() -> till.pay("old", 5)).join();
                TestApp.settledStore(app).remove(prefix + "pay:old").join();

                assertThat(till.pay("old", 5)).isEqualTo(result);
              });
    }

    @Test
    void aResultThatAnOldInstanceLeftBehindIsNotTheNextCalls() {
      String key = prefix + "pay:e";
      String first = till.pay("e", 5);
      TestApp.settledStore(app).remove(key).join();
      sql.update("DELETE FROM idempotent_key WHERE id = ?", Row.durable(key).id());

      String second = till.pay("e", 5);
      TestApp.settledStore(app).remove(key).join();

      assertThat(till.pay("e", 5)).isEqualTo(second).isNotEqualTo(first);
      assertThat(delete("keys?key=" + key).body()).contains("\"freed\":true");
      assertThat(inTable(key)).isEmpty();
    }

    @Test
    void aHeadersResponseIsFoundByItsCallerAndErasedEverywhere(CapturedOutput log) {
      String key = prefix + "charge#header:user=alice:f:1";
      charge("f:1");
      assertThat(http.get("/actuator/idempotent/keys?operation=charge&key=f:1&caller=bob").body())
          .contains("\"free\"");

      assertThat(delete("results?operation=charge&key=f:1&caller=alice").body())
          .contains(key, "\"erased\":true");

      assertThat(inStore(key) + inTable(key)).doesNotContain(":E1k1:");
      assertThat(charge("f:1").body()).contains("result_unavailable");
      TestApp.settledStore(app).remove(key).join();
      assertThat(charge("f:1").body()).contains("result_unavailable");
      assertThat(log).contains("Erased the result of " + key + ", which was done, for alice");
    }

    @Test
    void aResultInTheDurableRowItselfIsErased() {
      String key = prefix + "pay:g";
      till.pay("g", 5);
      sql.update(
          "UPDATE idempotent_key SET receipt = ? WHERE id = ?",
          inStore(key).getBytes(ISO_8859_1),
          Row.durable(key).id());
      sql.update("DELETE FROM idempotent_key WHERE id = ?", Row.result(key).id());
      TestApp.settledStore(app).remove(key).join();

      assertThat(delete("results?key=" + key).body()).contains("\"erased\":true");

      assertThat(inTable(key)).hasSize(89);
      assertRefused("result_unavailable", () -> till.pay("g", 5));
    }

    @Test
    void anUnknownOutcomeThatOnlyTheRowKnowsIsListedAndMarkedDone() {
      String key = prefix + "refund:h";
      assertThatThrownBy(() -> till.refund("h")).isInstanceOf(TimeoutException.class);
      TestApp.settledStore(app).remove(key).join();
      assertThat(listed()).contains(key);

      assertThat(
              http.post(
                      "/actuator/idempotent/keys",
                      "{\"key\": \"" + key + "\", \"state\": \"done\"}")
                  .body())
          .contains("\"markedDone\":true");

      assertThat(listed()).doesNotContain(key);
      assertRefused("duplicate_request", () -> till.refund("h"));
    }

    @Test
    void aCursorThatWeDidNotMakeIsRefused() {
      for (String cursor : List.of("nonsense", "7.", "1.\0", "1.订单")) {
        String encoded = Base64.getUrlEncoder().encodeToString(cursor.getBytes(UTF_8));
        assertThat(
                http.get("/actuator/idempotent/keys?state=outcome_unknown&cursor=" + encoded)
                    .statusCode())
            .isEqualTo(400);
      }
    }

    private String listed() {
      StringBuilder pages = new StringBuilder();
      for (String cursor = ""; cursor != null; ) {
        JsonNode page =
            JsonMapper.shared()
                .readTree(
                    http.get("/actuator/idempotent/keys?state=outcome_unknown&cursor=" + cursor)
                        .body());
        pages.append(page.required("keys"));
        cursor = page.has("next") ? page.get("next").asString() : null;
      }
      return pages.toString();
    }

    private HttpResponse<String> charge(String key) {
      return http.post("/charges", "5", "Idempotency-Key", key);
    }

    private HttpResponse<String> delete(String path) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(http.url() + "/actuator/idempotent/" + path))
              .DELETE()
              .build();
      return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    private String inStore(String key) {
      return new String(
          TestApp.settledStore(app).find(key).join().orElseThrow().result(), ISO_8859_1);
    }

    private String inTable(String key) {
      return String.join(
          "",
          sql.query(
              "SELECT receipt FROM idempotent_key WHERE key_text = ? AND id NOT LIKE 's:%'",
              (row, number) -> new String(row.getBytes(1), ISO_8859_1), key));
    }
  }

  @RestController
  static class Till {
    static volatile Object tokenId;

    private final SubmitTokens tokens;

    Till(SubmitTokens tokens) {
      this.tokens = tokens;
    }

    @Idempotent(name = "pay", key = "#ref", durable = true, onDuplicate = OnDuplicate.REPLAY)
    @Transactional
    public String pay(@NotInFingerprint String ref, int cents) {
      return SECRET + UUID.randomUUID();
    }

    @Idempotent(name = "refund", key = "#ref", durable = true, keepOn = TimeoutException.class)
    @Transactional
    public void refund(String ref) throws TimeoutException {
      throw new TimeoutException();
    }

    @PostMapping("/charges")
    @IdempotencyKey(name = "charge", durable = true)
    @Transactional
    public String charge(@RequestBody int cents) {
      return SECRET + UUID.randomUUID();
    }

    @GetMapping("/token")
    public String token() {
      return tokens.issue();
    }

    @PostMapping("/forms")
    @SubmitToken(onDuplicate = OnDuplicate.REPLAY)
    public ResponseEntity<Void> submit(HttpServletRequest request) {
      tokenId = request.getAttribute(Policy.TOKEN_ID);
      return ResponseEntity.status(303).location(URI.create("/thanks/4242")).build();
    }
  }

  static class SignIn implements Filter {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(
          new HttpServletRequestWrapper((HttpServletRequest) request) {
            @Override
            public Principal getUserPrincipal() {
              return () -> "alice";
            }
          },
          response);
    }
  }
}
