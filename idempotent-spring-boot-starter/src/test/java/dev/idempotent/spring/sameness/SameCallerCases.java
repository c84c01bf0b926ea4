package dev.idempotent.spring.sameness;

import static dev.idempotent.spring.sameness.Sent.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A caller's duplicate runs once, and nobody gets another's response. */
abstract class SameCallerCases extends BothStacks {

  static final String PASSWORD_HASH = "$2a$10$0123456789";

  private static final List<String> FRONTS = List.of("/header", "/replayed", "/repeat", "/keyed");
  private static final AtomicInteger SIGN_INS = new AtomicInteger();

  /** What a token filter makes of {@code Sign-In: <kind> <name>}, anew for each request. */
  static Authentication signIn(String header) {
    String[] words = header.split(" ", -1);
    String name = words[1];
    int fresh = SIGN_INS.incrementAndGet();
    if (words[0].equals("jwt")) {
      return new JwtAuthenticationToken(
          Jwt.withTokenValue("t" + fresh)
              .header("alg", "none")
              .subject(name)
              .issuer(words[2])
              .jti("j" + fresh)
              .build(),
          List.of());
    }
    Object principal =
        switch (words[0]) {
          case "text" -> name;
          case "plain" -> new Plain(name, "t" + fresh);
          case "secret" -> new Account(name, PASSWORD_HASH);
          case "changing" -> new Wallet(new Account(name, ""), fresh, Instant.now());
          case "claims" -> Map.of("sub", name, "iat", fresh);
          case "tenants" -> new Clerk(1, name, "John Smith");
          case "nameless" -> new Badge(name, "buyer");
          case "flagged" -> new Flagged(name, false);
          case "seller" -> new Seller(name, "web", List.of("selling"));
          case "staff" -> new Staff(name, new Department(1));
          case "inherited" -> new Derived(name);
          case "bearer" -> new Bearer(name, PASSWORD_HASH + fresh);
          default -> throw new IllegalArgumentException(header);
        };
    return UsernamePasswordAuthenticationToken.authenticated(principal, null, List.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "secret",
        "changing",
        "claims",
        "tenants",
        "nameless",
        "flagged",
        "seller",
        "staff",
        "inherited",
        "bearer"
      })
  void aPrincipalThatIsAnyObjectIsOneCaller(String kind, CapturedOutput log) {
    for (String path : FRONTS) {
      String first = runs(request(path, "Sign-In", kind + " ann"));

      assertThat(request(path, "Sign-In", kind + " ann").to(app))
          .as(path)
          .isEqualTo(replays(path) ? first : DUPLICATE);
      if (path.equals("/replayed")) {
        assertThat(request(path, "Sign-In", kind + " bob").to(app)).isEqualTo(DUPLICATE);
      } else {
        runs(request(path, "Sign-In", kind + " bob"));
      }
    }
    assertThat(app.getBean(WrittenKeys.class).all)
        .isNotEmpty()
        .noneMatch(key -> key.contains(PASSWORD_HASH));
    assertThat(log).doesNotContain(PASSWORD_HASH);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Token, ''",
    "X-Api-Key, ''",
    "X-User-Id, ''",
    "satoken, ''",
    "X-Platform-Token, ''",
    "X-Forwarded-Email, ''",
    "Ocp-Apim-Subscription-Key, ''",
    "Cookie, access_token="
  })
  void aCallerWhoSignsInByAHeaderNeverGetsAnothersResponse(String header, String prefix) {
    for (String path : List.of("/header", "/replayed")) {
      String first = runs(request(path, header, prefix + "ann"));

      assertThat(request(path, header, prefix + "ann").to(app)).isEqualTo(first);
      assertThat(request(path, header, prefix + "bob").to(app)).isEqualTo(DUPLICATE);
      assertThat(request(path).to(app)).isEqualTo(DUPLICATE);
    }
  }

  @Test
  void alsoBehindAnAuthorizationHeaderThatAllShare() {
    runs(request("/header", "Authorization", "Basic d2Vi", "X-Token", "ann"));

    assertThat(request("/header", "Authorization", "Basic d2Vi", "X-Token", "bob").to(app))
        .isEqualTo(DUPLICATE);
  }

  @Test
  void aPrincipalWhoseNameIsItsApiKeyIsHashed() {
    String key = "sk_live_0123456789abcdef";
    Sent request = request("/header", "Sign-In", "text " + key, "X-Api-Key", key);
    String first = runs(request);

    assertThat(request.to(app)).isEqualTo(first);
    assertThat(app.getBean(WrittenKeys.class).all)
        .isNotEmpty()
        .noneMatch(written -> written.contains(key));
  }

  @Test
  void headersThatAreNewForEachAttemptDoNotStopAReplay() {
    String first =
        runs(
            request(
                "/header",
                "X-CSRF-Token",
                "1",
                "Sec-Fetch-User",
                "?1",
                "Cookie",
                "XSRF-TOKEN=1; _ga=1"));

    assertThat(request("/header", "X-CSRF-Token", "2", "Cookie", "XSRF-TOKEN=2; _ga=2").to(app))
        .isEqualTo(first);
  }

  @Test
  void oneSubjectOfTwoIssuersNeverGetsTheOthersResponse() {
    for (String path : List.of("/header", "/replayed")) {
      String first = runs(request(path, "Sign-In", "jwt ann a"));

      assertThat(request(path, "Sign-In", "jwt ann b").to(app))
          .isIn(DUPLICATE, "result_unavailable");
      HttpResponse<String> retry = request(path, "Sign-In", "jwt ann a").response(app);
      assertThat(retry.body()).isEqualTo(first);
      assertThat(retry.headers().firstValue("Idempotent-Issuer")).isEmpty();
    }
  }

  @Test
  void eachGuessIsReportedOnceWithItsFix(CapturedOutput log) {
    whileRunning(
        application(),
        () -> {
          int before = log.length();
          for (String who : List.of("a", "b", "c")) {
            request("/header", "X-Token", "secret-" + who).to(app);
            request("/header", "Authorization", "Bearer secret-" + who).to(app);
            request("/header", "Sign-In", "jwt ann " + who).to(app);
            request("/header").to(app);
            request("/replayed").to(app);
            request("/header", "Sign-In", "nameless " + who).to(app);
          }

          assertThat(log.getAll().substring(before)).doesNotContain("secret-");
          assertThat(
                  log.getAll()
                      .substring(before)
                      .lines()
                      .filter(line -> line.contains("idempotent.caller")))
              .satisfiesExactlyInAnyOrder(
                  line -> assertThat(line).contains("[x-token]"),
                  line -> assertThat(line).contains("refreshed token"),
                  line -> assertThat(line).contains("several issuers"),
                  line -> assertThat(line).contains("known only by its address"),
                  line -> assertThat(line).contains("has no id or user name"),
                  line -> assertThat(line).contains("cannot tell from others"));
        });
  }

  @Test
  void theCallerCanBeNamedInOneLine(CapturedOutput log) {
    int before = log.length();
    whileRunning(
        application().properties("idempotent.caller=header('X-Token')"),
        () -> {
          String ann =
              request("/header", "X-Token", "secret-ann", "Authorization", "Bearer 1").to(app);

          assertThat(request("/header", "X-Token", "secret-bob").to(app))
              .startsWith("run")
              .isNotEqualTo(ann);
          assertThat(
                  request("/header", "x-token", "secret-ann", "Authorization", "Bearer 2").to(app))
              .isEqualTo(ann);
          assertThat(app.getBean(WrittenKeys.class).all)
              .isNotEmpty()
              .noneMatch(key -> key.contains("secret-"));
          assertThat(log.getAll().substring(before)).doesNotContain("idempotent.caller");
        });
  }

  @Test
  void aMistakeInThatLineStopsTheStart() {
    assertThatThrownBy(
            () -> TestApp.of().withClock().properties("idempotent.caller=X-Token").start())
        .rootCause()
        .hasMessageContainingAll("idempotent.caller", "header('Name')");
  }

  @Test
  void theSecondClickOfANewVisitorCarriesItsSessionAndIsStillADuplicate() {
    for (String path : FRONTS) {
      HttpResponse<String> first = request(path, "Start-Session", "yes").response(app);
      String cookie =
          first.headers().firstValue("Set-Cookie").orElseThrow().replaceFirst(";.*", "");

      assertThat(request(path, "Cookie", cookie).to(app))
          .as(path)
          .isEqualTo(replays(path) ? first.body() : DUPLICATE);
    }
  }

  @Test
  void aSharedResultIsForEveryCaller() {
    for (String path : List.of("/shared", "/shared/keyless")) {
      String first = runs(request(path, "Sign-In", "plain ann"));

      assertThat(request(path, "Sign-In", "plain bob").to(app)).isEqualTo(first);
    }
  }

  @Test
  void aPrincipalThatTheHandlerTakesCountsByWhoItIs() {
    for (String who : List.of("changing ann", "jwt ann a")) {
      runs(request("/takes-principal", "Sign-In", who));

      assertThat(request("/takes-principal", "Sign-In", who).to(app)).as(who).isEqualTo(DUPLICATE);
    }
  }

  private static boolean replays(String path) {
    return path.equals("/header") || path.equals("/replayed");
  }

  private static Sent request(String path, String... headers) {
    return json(path, "{}").with("Idempotency-Key", "k").with(headers);
  }

  static class Plain {
    final String userId;
    final String token;

    Plain(String userId, String token) {
      this.userId = userId;
      this.token = token;
    }
  }

  record Account(String login, String passwordHash) {}

  record Wallet(Account account, long balance, Instant signedInAt) {}

  record Flagged(String phone, boolean admin) {}

  record Seller(String sellerId, String clientId, List<String> roles) {}

  record Department(long id) {}

  record Staff(String staffNo, Department department) {}

  record Bearer(String userId, String jwt) {}

  static class Derived extends Plain {
    Derived(String userId) {
      super(userId, "");
    }

    @Override
    public String toString() {
      return "Derived(name=John)";
    }
  }

  record Badge(String number, String role) {}

  record Clerk(long id, String tenantId, String name) {
    @Override
    public String toString() {
      return name;
    }
  }

  /** Notes each key that is written. */
  static class WrittenKeys implements GuardListener.OfEveryCall {
    final Queue<String> all = new ConcurrentLinkedQueue<>();

    @Override
    public Consumer<Outcome> started(Call call) {
      all.add(call.key());
      call.formerKeys().stream()
          .filter(former -> former.kind() != FormerKey.Kind.UNWRITTEN)
          .forEach(former -> all.add(former.key()));
      return outcome -> {};
    }
  }

  @RestController
  static class Handlers {
    @PostMapping("/header")
    @IdempotencyKey
    public Mono<String> header() {
      return runLater();
    }

    @PostMapping("/replayed")
    @Idempotent(key = "'k'", onDuplicate = OnDuplicate.REPLAY)
    public Mono<String> replayed() {
      return runLater();
    }

    @PostMapping("/repeat")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> repeat() {
      return runLater();
    }

    @PostMapping("/keyed")
    @Idempotent(key = "{caller, 'k'}")
    public Mono<String> keyed() {
      return runLater();
    }

    @PostMapping("/shared")
    @Idempotent(key = "'k'", onDuplicate = OnDuplicate.REPLAY, shared = true)
    public Mono<String> shared() {
      return runLater();
    }

    @PostMapping("/shared/keyless")
    @Idempotent(onDuplicate = OnDuplicate.REPLAY, shared = true)
    public Mono<String> sharedKeyless() {
      return runLater();
    }

    @PostMapping("/takes-principal")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> takesPrincipal(@AuthenticationPrincipal Object user) {
      return runLater();
    }
  }
}
