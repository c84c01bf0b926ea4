package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Bank.A;
import static dev.idempotent.spring.internal.submit.Bank.B;
import static dev.idempotent.spring.internal.submit.Bank.as;
import static dev.idempotent.spring.internal.submit.Bank.member;
import static dev.idempotent.spring.internal.submit.Bank.outcome;
import static dev.idempotent.spring.internal.submit.Bank.redis;
import static dev.idempotent.spring.internal.submit.Bank.runs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.web.SubmitTokens;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SubmitTokenTest {

  private static final String EPOCH = "bank:#submit-tokens";
  private static final String FORM = "application/x-www-form-urlencoded";

  private final String payee = UUID.randomUUID().toString();

  @Test
  void ofFiftySubmitsThatRaceWithOneTokenOneRuns() {
    String token = token("ann");

    List<CompletableFuture<HttpResponse<String>>> submits =
        IntStream.range(0, 50)
            .mapToObj(
                i ->
                    (i % 2 == 0 ? A : B)
                        .postAsync("/api/transfers", json(payee), as("ann", "Submit-Token", token)))
            .toList();

    assertThat(submits.stream().map(submit -> submit.join().statusCode()))
        .containsOnly(201, 409)
        .containsOnlyOnce(201);
    assertThat(runs(payee)).isOne();
  }

  @Test
  void twoTabsEachUseTheirOwnToken() {
    String first = token("ann");
    String second = token("ann");

    assertThat(submit(B, "ann", second)).isEqualTo("201");
    assertThat(submit(A, "ann", first)).isEqualTo("201");
  }

  @Test
  void aSpentTokenIsSpentForEveryHandler() {
    String token = token("ann");
    submit(A, "ann", token);

    assertThat(submit(A, "ann", token)).isEqualTo("409 duplicate_request");
    assertThat(outcome(A.post("/api/refunds", "", as("ann", "Submit-Token", token))))
        .isEqualTo("409 duplicate_request");
  }

  @Test
  void onlySuccessSpendsAToken() {
    String token = token("ann");
    String[] headers = as("ann", "Submit-Token", token);

    assertThat(A.post("/api/transfers", json("crash"), headers).statusCode()).isEqualTo(500);
    assertThat(A.post("/api/transfers", json("poor"), headers).statusCode()).isEqualTo(402);
    assertThat(submit(B, "ann", token)).isEqualTo("201");
  }

  @Test
  void aTokenTravelsWithADetailResponseAndComesBackInAnyHeaderCaseOrAsAParameter() {
    String first = member(A.get("/api/quote", as("ann")), "token");
    String second = member(A.get("/api/quote", as("ann")), "token");

    assertThat(outcome(B.post("/api/refunds", "", as("ann", "submit-token", first))))
        .isEqualTo("200");
    assertThat(outcome(B.post("/api/refunds?_submitToken=" + second, "", as("ann"))))
        .isEqualTo("200");
  }

  @Test
  @Tag("server")
  void aMissingMalformedOrAlteredTokenIs400AndStoresNothing() {
    String[] parts = token("ann").split("\\.", -1);
    String longerLife = String.join(".", "1", parts[1], parts[2] + "0", parts[3]);
    String otherId = String.join(".", "1", "A".repeat(22), parts[2], parts[3]);
    int keys = tokenKeys();

    assertThat(outcome(A.post("/api/transfers", json(payee), as("ann"))))
        .isEqualTo("400 token_missing");
    assertThat(submit(A, "ann", "")).isEqualTo("400 token_missing");
    for (String bad : List.of("undefined", "x".repeat(4_000), longerLife, otherId)) {
      assertThat(submit(A, "ann", bad)).isEqualTo("400 token_invalid");
    }
    assertThat(tokenKeys()).isEqualTo(keys);
    assertThat(runs(payee)).isZero();
  }

  @Test
  void aTokenIsOfNoUseToAnotherCallerOrTenantAndTheyDoNotSpendIt() {
    String token = token("ann");
    String anonymous = member(A.post("/idempotent/tokens", ""), "token");

    assertThat(submit(A, "bob", token)).isEqualTo("400 token_invalid");
    assertThat(submit(A, "bob", anonymous)).isEqualTo("400 token_invalid");
    assertThat(outcome(A.post("/api/refunds", "", "Submit-Token", token)))
        .isEqualTo("400 token_invalid");
    assertThat(
            outcome(A.post("/api/refunds", "", as("ann", "Submit-Token", token, "X-Tenant", "x"))))
        .isEqualTo("400 token_invalid");
    assertThat(submit(A, "ann", token)).isEqualTo("201");
  }

  @Test
  @Tag("server")
  void askingForTokensStoresNothingAndIsNotCached() {
    HttpResponse<String> first = A.post("/idempotent/tokens", "");
    int keys = tokenKeys();

    assertThat(IntStream.range(0, 100).mapToObj(i -> token("user" + i))).doesNotHaveDuplicates();
    assertThat(tokenKeys()).isEqualTo(keys);
    assertThat(first.headers().firstValue("Cache-Control")).hasValue("no-store");
  }

  @Test
  @Tag("server")
  void aSpentTokenStaysUnusableWhenTheStoreLosesItsData() {
    String token = token("ann");
    submit(A, "ann", token);
    submit(B, "ann", token);

    Bank.loseData();

    assertThat(submit(A, "ann", token)).isEqualTo("400 token_invalid");
    String fresh = token("ann");
    assertThat(submit(B, "ann", token)).isEqualTo("400 token_invalid");
    assertThat(runs(payee)).isOne();
    assertThat(submit(B, "ann", fresh)).isEqualTo("201");
  }

  @Test
  @Tag("server")
  void theStoresClockAloneDecidesWhenATokenExpires() {
    String first = token("ann");
    String second = token("ann");

    advanceStoreClock(Duration.ofMinutes(4));
    assertThat(submit(B, "ann", first)).isEqualTo("201");
    advanceStoreClock(Duration.ofMinutes(1));

    assertThat(submit(B, "ann", second)).isEqualTo("400 token_invalid");
    assertThat(submit(B, "ann", token("ann"))).isEqualTo("201");
  }

  @Test
  @Tag("server")
  void aTokenThatWouldOutliveItsKeyIsRefused() {
    token("ann");
    advanceStoreClock(Duration.ofHours(1));
    String token = token("ann");

    advanceStoreClock(Duration.ofHours(-1));

    assertThat(submit(A, "ann", token)).isEqualTo("400 token_invalid");
  }

  @Test
  @Tag("server")
  void aSpentTokensKeyIsTheTenantsAndOutlivesTheToken() {
    String token = token("ann");
    submit(A, "ann", token);
    String key = "bank:main:submit-token:" + SignedToken.parse(token).id();

    await().atMost(Duration.ofMinutes(1)).until(() -> redis().cli("GET", key).startsWith("1:D"));
    long keyLeft = Long.parseLong(redis().cli("PTTL", key));
    long now = Duration.ofDays(3650).toMillis() - Long.parseLong(redis().cli("PTTL", EPOCH));

    assertThat(keyLeft).isBetween(SignedToken.parse(token).expiry() - now, 305_000L);
  }

  @Test
  void aFormThatStartsTheSessionAndIsShownAgainWithErrorsIsSubmittedOnce() {
    HttpResponse<String> form = A.get("/transfers");
    String[] browser = browser(form);

    HttpResponse<String> again = A.post("/transfers", fields(form, ""), browser);
    HttpResponse<String> sent = A.post("/transfers", fields(again, payee), browser);
    HttpResponse<String> doubleClick = A.post("/transfers", fields(again, payee), browser);

    assertThat(again.statusCode()).isEqualTo(200);
    assertThat(again.body()).contains("<span>");
    assertThat(sent.statusCode()).isEqualTo(302);
    assertThat(doubleClick.statusCode()).isEqualTo(409);
    assertThat(doubleClick.headers().firstValue("Content-Type").orElseThrow()).contains("html");
    assertThat(runs(payee)).isOne();
  }

  @Test
  void aTokenThatMetValidationErrorsCanBeSentAgain() {
    HttpResponse<String> form = A.get("/transfers");

    assertThat(A.post("/transfers", fields(form, ""), browser(form)).statusCode()).isEqualTo(200);
    assertThat(A.post("/transfers", fields(form, payee), browser(form)).statusCode())
        .isEqualTo(302);
  }

  @Test
  void aSessionsTokenIsOfNoUseToAnotherSession() {
    String token = member(A.get("/api/quote", "Cookie", cookie(A.get("/transfers"))), "token");
    String other = cookie(A.get("/transfers"));

    assertThat(outcome(A.post("/api/refunds", "", "Cookie", other, "Submit-Token", token)))
        .isEqualTo("400 token_invalid");
  }

  @Test
  void aMultipartFormCarriesItsTokenAsAField() {
    String body =
        "--b\r\nContent-Disposition: form-data; name=\"_submitToken\"\r\n\r\n"
            + token("ann")
            + "\r\n--b--\r\n";
    String[] headers = as("ann", "Content-Type", "multipart/form-data; boundary=b");

    assertThat(outcome(A.post("/api/refunds", body, headers))).isEqualTo("200");
    assertThat(outcome(A.post("/api/refunds", body, headers))).isEqualTo("409 duplicate_request");
  }

  @Test
  void issuingForNobodySaysWhatIsWrong() {
    SubmitTokens tokens = Bank.APP.getBean(SubmitTokens.class);

    assertThatIllegalStateException().isThrownBy(tokens::issue).withMessageContaining("request");
  }

  @Test
  void readsATokenOfVersionOne() {
    SignedToken token =
        SignedToken.parse(
            "1.AAAAAAAAAAAAAAAAAAAAAA.300000._LATfsll7FVCT3lIaW-yTKFuJO0kDyavBQifNT0PAbE");

    assertThat(token.isSigned(42, "idem:submit-token:AAAAAAAAAAAAAAAAAAAAAA", "user=ann")).isTrue();
  }

  private static String token(String user) {
    return member(A.post("/idempotent/tokens", "", as(user)), "token");
  }

  private String submit(Http instance, String user, String token) {
    return outcome(instance.post("/api/transfers", json(payee), as(user, "Submit-Token", token)));
  }

  private static String json(String payee) {
    return "{\"payee\":\"" + payee + "\"}";
  }

  private static int tokenKeys() {
    return Integer.parseInt(
        redis().cli("EVAL", "return #redis.call('KEYS', '*submit-token*')", "0"));
  }

  private static void advanceStoreClock(Duration by) {
    long left = Long.parseLong(redis().cli("PTTL", EPOCH));
    redis().cli("PEXPIRE", EPOCH, String.valueOf(left - by.toMillis()));
  }

  private static String cookie(HttpResponse<String> page) {
    return page.headers().firstValue("Set-Cookie").orElseThrow().split(";", -1)[0];
  }

  private static String[] browser(HttpResponse<String> firstPage) {
    return new String[] {"Cookie", cookie(firstPage), "Content-Type", FORM, "Accept", "text/html"};
  }

  private static String fields(HttpResponse<String> page, String payee) {
    StringBuilder fields = new StringBuilder("payee=" + payee);
    Matcher hidden = Pattern.compile("name=\"(_\\w+)\" value=\"([^\"]+)\"").matcher(page.body());
    while (hidden.find()) {
      fields.append('&').append(hidden.group(1)).append('=').append(hidden.group(2));
    }
    return fields.toString();
  }
}
