package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Clinic.HTTP;
import static dev.idempotent.spring.internal.submit.Clinic.RUNS;
import static dev.idempotent.spring.internal.submit.Clinic.STORE;
import static dev.idempotent.spring.internal.submit.Clinic.submit;
import static dev.idempotent.spring.internal.submit.Clinic.submitAsync;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.mock.web.MockHttpServletRequest;

/** {@code @SubmitToken(onDuplicate = REPLAY)}. */
@ExtendWith(OutputCaptureExtension.class)
class DoubleClickTest {

  private static final String NO_SESSION = "a=b";
  private static final String FLASH = "{ids=[1, 2], message=Booked}";

  private final String token = Clinic.token();

  @BeforeEach
  void reset() {
    RUNS.set(0);
    Clinic.gate = new Gate();
  }

  @ParameterizedTest
  @CsvSource({
    "/owners/7/edit, path, 302, /clinic/owners/7",
    "/owners/7/edit, attributes, 302, /clinic/owners/8?q=a%26b",
    "/owners/7/edit, model, 302, /clinic/owners/9",
    "/owners/7/edit, view, 303, /clinic/owners/7",
    "/owners/7/edit, entity, 303, ../7",
    "/direct, response, 302, https://pay.example/1"
  })
  void theSecondSubmitGetsTheFirstOnesRedirect(String path, String by, int status, String target) {
    String session = session();
    HttpResponse<String> first = submit(path, token, "by=" + by, session);
    HttpResponse<String> second = submit(path, token, "by=" + by, session);

    assertThat(second.statusCode()).isEqualTo(first.statusCode()).isEqualTo(status);
    assertThat(location(second)).isEqualTo(location(first)).endsWith(target);
    assertThat(second.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void itWaitsForTheFirstAndGetsItsMessagesInASessionOfItsOwn() {
    List<HttpResponse<String>> both = overlapping("pet=slow");
    String firstSession = cookie(both.get(0)).split("=", 2)[1];

    assertThat(location(both.get(0))).contains(firstSession);
    assertThat(location(both.get(1))).contains("/clinic/owners/1").doesNotContain(firstSession);
    assertThat(new String(STORE.find(key()).join().orElseThrow().result(), ISO_8859_1))
        .contains("Booked")
        .doesNotContain(firstSession);
    assertThat(HTTP.get("/owners/1", "Cookie", cookie(both.get(1))).body()).isEqualTo(FLASH);
    assertThat(RUNS).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"Leo, /owners/1", "again, /visits"})
  void inTheSessionThatTheFirstStartedItsMessagesShowOnce(String pet, String next) {
    String session = cookie(submit("/visits", token, "pet=" + pet, NO_SESSION));

    assertThat(location(submit("/visits", token, "pet=" + pet, session))).endsWith(next);
    assertThat(HTTP.get(next, "Cookie", session).body()).isEqualTo(FLASH);
    assertThat(HTTP.get(next, "Cookie", session).body()).isEqualTo("{}");
  }

  @Test
  void anObjectInTheFlashIsShownOnlyIfItIsStillInTheSession(CapturedOutput log) {
    String session = session();
    submit("/visits", token, "pet=dated", session);

    submit("/visits", token, "pet=dated", session);
    assertThat(HTTP.get("/owners/1", "Cookie", session).body()).contains("Booked", "on=1970");
    submit("/visits", token, "pet=dated", session);
    assertThat(HTTP.get("/owners/1", "Cookie", session).body()).isEqualTo(FLASH);

    submit("/visits", Clinic.token(), "pet=dated", session);
    assertThat(log.getAll()).containsOnlyOnce("added the flash attribute 'on'");
  }

  @Test
  void dataInASessionThatTheSubmitStartsIsWarnedOf(CapturedOutput log) {
    submit("/owners/7/edit", token, "by=session", NO_SESSION);

    await().until(() -> log.getAll().contains("Start the session when the form is shown"));
  }

  @Test
  void afterAValidationErrorTheSecondRunsAndShowsTheFormAndTheTokenStaysGood() {
    assertThat(overlapping("pet=slow-invalid"))
        .allSatisfy(response -> assertThat(response.body()).contains("<form"));
    assertThat(RUNS).hasValue(2);
    assertThat(submit("/visits", token, "pet=Leo", NO_SESSION).statusCode()).isEqualTo(302);
  }

  @Test
  void anExceptionFreesTheTokenButAPageThatFailsAfterTheWorkDoesNot() {
    assertThat(edit("crash").statusCode()).isEqualTo(500);
    assertThat(edit("no-template").statusCode()).isEqualTo(500);
    assertThat(edit("no-template").statusCode()).isEqualTo(409);
    assertThat(RUNS).hasValue(2);
  }

  @Test
  void changedFieldsOrAnotherTargetAreToldThatNothingWasSaved() {
    submit("/visits", token, "pet=Leo&_csrf=1", NO_SESSION);

    HttpResponse<String> edited = submit("/visits", token, "pet=Max&_csrf=1", NO_SESSION);

    assertThat(edited.statusCode()).isEqualTo(422);
    assertThat(edited.body()).contains("Our error page", "your changes were not saved");
    assertThat(submit("/direct", token, "pet=Leo", NO_SESSION).statusCode()).isEqualTo(422);
    assertThat(submit("/visits", token, "_csrf=2&pet=Leo", NO_SESSION).statusCode()).isEqualTo(302);
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void filesCountByContentAndNotByBoundary() {
    assertThat(upload("a", "cat")).isEqualTo(302);
    assertThat(upload("b", "cat")).isEqualTo(302);
    assertThat(upload("a", "dog")).isEqualTo(422);
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void aPageIsNotReplayedAndTheLogSaysWhy(CapturedOutput log) {
    assertThat(submit("/thanks", token, "", NO_SESSION).statusCode()).isEqualTo(200);

    assertThat(submit("/thanks", token, "", NO_SESSION).body()).contains("already been processed");
    assertThat(log.getAll()).contains("thanks() answered without a redirect");
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void aLocationBesideJsonIsNoRedirect() {
    assertThat(edit("json").statusCode()).isEqualTo(201);

    assertThat(edit("json").statusCode()).isEqualTo(409);
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void aBodyThatIsNoFormIsNeverReplayed(CapturedOutput log) {
    assertThat(HTTP.post("/direct", "[1]", "Submit-Token", token).statusCode()).isEqualTo(302);

    assertThat(HTTP.post("/direct", "[2]", "Submit-Token", token).body())
        .contains("result_unavailable");
    assertThat(log.getAll()).contains("got a body that is no form");
  }

  /** Such a handler does what an instance of the first release does. */
  @Test
  void aHandlerWithoutReplayAndOneWithItRefuseEachOthersSpentTokens() {
    String other = Clinic.token();
    submit("/visits", token, "pet=Leo", NO_SESSION);
    submit("/pets/Leo", other, "", NO_SESSION);
    await().until(() -> submit("/pets/Leo", token, "", NO_SESSION).body().contains("already been"));

    assertThat(submit("/visits", other, "pet=Leo", NO_SESSION).statusCode()).isEqualTo(409);
    assertThat(RUNS).hasValue(1);
  }

  @Test
  void readsARedirectOfVersionOneAndNoLaterOne() throws IOException {
    StoredRedirect.Codec codec = new StoredRedirect.Codec(100);
    StoredRedirect redirect = new StoredRedirect(303, "/a", Map.of("m", List.of("x", true, 1, 2L)));
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "31012f00022f61"
                    + "0000000100016d4c00000004"
                    + "5400017842000474727565490001314a000132");

    assertThat(codec.decode(stored)).isEqualTo(redirect);
    assertThat(codec.encode(redirect)).isEqualTo(stored);
    assertThat(new StoredRedirect.Codec(stored.length - 1).encode(redirect)).isNull();
    stored[0] = '2';
    assertThatIOException().isThrownBy(() -> codec.decode(stored));
  }

  @Test
  void theFingerprintOfAFormNeverChanges() {
    MockHttpServletRequest request = new MockHttpServletRequest("POST", "/visits");
    request.addParameter("pet", "Leo");

    assertThat(FormContent.fingerprint(request))
        .isEqualTo("cLfeuFfNWLGWrqJ3k5Mw_6lTZ-ui8UgsnvRCt5-XHgY");
  }

  /** Lets the first submit go on once the second is waiting for it. */
  private List<HttpResponse<String>> overlapping(String fields) {
    CompletableFuture<HttpResponse<String>> first =
        submitAsync("/visits", token, fields, NO_SESSION);
    Clinic.gate.awaitArrival();
    CompletableFuture<HttpResponse<String>> second =
        submitAsync("/visits", token, fields, NO_SESSION);
    await().until(() -> STORE.reads.contains(key()));
    Clinic.gate.open();
    return List.of(first.join(), second.join());
  }

  private HttpResponse<String> edit(String by) {
    return submit("/owners/7/edit", token, "by=" + by, NO_SESSION);
  }

  private int upload(String boundary, String content) {
    String body =
        "--%1$s\r\nContent-Disposition: form-data; name=\"photo\"; filename=\"p\"\r\n\r\n%2$s\r\n--%1$s--\r\n"
            .formatted(boundary, content);
    return HTTP.post(
            "/direct",
            body,
            "Submit-Token",
            token,
            "Content-Type",
            "multipart/form-data; boundary=" + boundary)
        .statusCode();
  }

  private String key() {
    return TestApp.prefix(Clinic.APP) + "submit-token:" + SignedToken.parse(token).id();
  }

  private static String session() {
    return cookie(HTTP.get("/session"));
  }

  private static String cookie(HttpResponse<String> response) {
    return response.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0];
  }

  private static String location(HttpResponse<String> response) {
    return response.headers().firstValue("Location").orElseThrow();
  }
}
