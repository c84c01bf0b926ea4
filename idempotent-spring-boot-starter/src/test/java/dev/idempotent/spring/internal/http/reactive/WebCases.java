package dev.idempotent.spring.internal.http.reactive;

import static dev.idempotent.spring.internal.run.Job.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.run.Job;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What clients see, which is the same on every web stack. The application is {@link Till}. */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WebCases {

  static final String KEY = "Idempotency-Key";
  static final String REPLAYED = "Idempotent-Replayed";

  ConfigurableApplicationContext app;
  Http http;
  Job job;
  String order;

  abstract TestApp stack(Class<?>... common);

  static Class<?>[] with(Class<?>[] common, Class<?>... own) {
    return Stream.concat(Stream.of(common), Stream.of(own)).toArray(Class<?>[]::new);
  }

  @BeforeAll
  void start() {
    app =
        stack(Till.CatchAll.class, Till.class, Till.Invoices.class, Till.InvoiceAdvice.class)
            .properties("idempotent.http.max-stored-response=1KB")
            .start();
    http = new Http(TestApp.url(app));
  }

  @AfterAll
  void stop() {
    app.close();
  }

  @BeforeEach
  void newJob() {
    job = new Job();
    order = "{\"id\":\"" + job.id + "\",\"amount\":5}";
  }

  @AfterEach
  void noClaimIsLeft() {
    soon().until(() -> app.getBean(Guard.class).running() == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/orders", "/no-repeat", "/several", "/own-error"})
  void aDuplicateIsAProblemEvenBesideACatchAllAdviceOfTheHighestOrder(String path) {
    job.quick();
    http.post(path, order);

    HttpResponse<String> duplicate = http.post(path, order);

    assertThat(duplicate.statusCode()).isEqualTo(409);
    assertThat(header(duplicate, "Content-Type")).startsWith("application/problem+json");
    assertThat(json(duplicate))
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    """
                {"type": "about:blank", "title": "Conflict", "status": 409, "instance": "%s",
                 "detail": "This request has already been processed.", "code": "duplicate_request"}"""
                        .formatted(path)));
    assertThat(job.runs()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/orders", "/no-repeat", "/payments", "/stacked"})
  void aDuplicateOfRunningWorkIsToldWhenToRetryAndAFailureLetsItIn(String path) {
    CompletableFuture<HttpResponse<String>> first = http.postAsync(path, order, KEY, job.id);
    job.awaitStart();
    HttpResponse<String> duplicate = http.post(path, order, KEY, job.id);
    assertProblem(duplicate, 409, "request_in_progress");
    assertThat(header(duplicate, "Retry-After")).isEqualTo("1");

    job.quick().started().completeExceptionally(new IllegalStateException("declined"));

    assertThat(first.join().body()).isEqualTo("caught: declined");
    assertThat(http.post(path, order, KEY, job.id).body()).contains("run 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/orders", "/payments"})
  void twentyCopiesAtOnceRunOnce(String path) {
    job.quick();
    List<CompletableFuture<HttpResponse<String>>> all =
        IntStream.range(0, 20).mapToObj(copy -> http.postAsync(path, order, KEY, job.id)).toList();

    assertThat(all.stream().map(CompletableFuture::join))
        .filteredOn(response -> response.statusCode() != 409 && header(response, REPLAYED) == null)
        .singleElement()
        .matches(response -> response.body().contains("run 1"));
    assertThat(job.runs()).isOne();
  }

  @Test
  void aMissingOrMalformedKeyIs400() {
    assertProblem(http.post("/orders", "{\"amount\":5}"), 400, "key_missing");
    assertProblem(http.post("/payments", order), 400, "key_missing");
    assertProblem(http.post("/payments", order, KEY, "k".repeat(256)), 400, "key_invalid");
    assertThat(job.runs()).isZero();
  }

  @Test
  void errorsFollowWhatTheClientAccepts() {
    job.quick();
    http.post("/orders", order);

    assertThat(http.post("/orders", order, "Accept-Language", "zh-CN").body()).contains("请勿重复提交");
    assertProblem(http.post("/orders", order, "Accept", "text/plain"), 409, "duplicate_request");
    HttpResponse<String> page = http.post("/orders", order, "Accept", "text/html,*/*;q=0.8");
    assertThat(page.statusCode()).isEqualTo(409);
    assertThat(page.body()).contains("<html>", "This request has already been processed.");
  }

  @Test
  void theApplicationsHandlersWinForOurTypeAndForTheirOwn() {
    job.quick();
    http.post("/invoices", order);

    assertThat(http.post("/invoices", order).body()).isEqualTo("advice: duplicate_request");
    assertThat(http.post("/wrapped", order).body()).isEqualTo("caught: wrapper");
  }

  @Test
  void callersAreToldApartByNameCredentialAndSession() {
    job.quick();
    String session = header(http.post("/session", "{}"), "Set-Cookie").split(";", 2)[0];
    List<String[]> callers =
        List.of(
            new String[] {"X-User", "ann"},
            new String[] {"X-User", "bob"},
            new String[] {"Authorization", "Bearer abc"},
            new String[] {"Cookie", session},
            new String[] {});

    assertThat(callers).allMatch(who -> http.post("/no-repeat", order, who).statusCode() == 200);
    assertThat(callers).allMatch(who -> http.post("/no-repeat", order, who).statusCode() == 409);
  }

  @Test
  void aReplayedResultIsTheFirstOne() {
    job.quick();

    assertThat(http.post("/replay", order).body()).contains("run 1");
    assertThat(http.post("/replay", order).body()).contains("run 1");
    assertProblem(http.post("/replay", order.replace(":5", ":6")), 422, "key_reused");
  }

  @Test
  void aRetryGetsTheFirstStatusHeadersAndBodyButNoCookie() {
    job.quick();
    HttpResponse<String> first = http.post("/payments", order, KEY, job.id);
    String reordered = "{ \"amount\": 5, \"id\": \"" + job.id + "\" }";

    HttpResponse<String> retry = http.post("/payments", reordered, KEY, '"' + job.id + '"');

    assertThat(header(first, "Set-Cookie")).isEqualTo("seen=1");
    assertThat(header(first, REPLAYED)).isNull();
    assertThat(retry.statusCode()).isEqualTo(201);
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(header(retry, "Location")).isEqualTo("/payments/1");
    assertThat(header(retry, "Content-Type")).isEqualTo(header(first, "Content-Type"));
    assertThat(header(retry, REPLAYED)).isEqualTo("true");
    assertThat(header(retry, "Set-Cookie")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "/empty, application/json, 204",
    "/list, application/json, 200",
    "/list, application/x-ndjson, 200",
    "/stacked, application/json, 200"
  })
  void anyKindOfResponseIsReplayed(String path, String accept, int status) {
    job.quick();
    HttpResponse<String> first = http.post(path, order, KEY, job.id, "Accept", accept);
    HttpResponse<String> retry = http.post(path, order, KEY, job.id, "Accept", accept);

    assertThat(List.of(first.statusCode(), retry.statusCode())).containsOnly(status);
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(header(retry, "Content-Type")).isEqualTo(header(first, "Content-Type"));
    assertThat(header(retry, REPLAYED)).isEqualTo("true");
    assertThat(job.runs()).isOne();
  }

  @Test
  void anotherBodyOrQueryUnderTheSameKeyIs422EvenIfTheHandlerDoesNotReadIt() {
    String unread = "/unread?id=" + job.quick().id;
    http.post("/payments", order, KEY, job.id);
    http.post(unread, "[1]", KEY, job.id);

    assertProblem(
        http.post("/payments", order.replace(":5", ":6"), KEY, job.id), 422, "key_reused");
    assertProblem(http.post("/payments?x=1", order, KEY, job.id), 422, "key_reused");
    assertProblem(http.post(unread, "[2]", KEY, job.id), 422, "key_reused");
    assertThat(http.post(unread, "[ 1 ]", KEY, job.id).body()).isEqualTo("run 2");
  }

  @Test
  void aFormCountsByItsFields() {
    String path = "/unread?id=" + job.quick().id;
    String[] headers = {KEY, job.id, "Content-Type", "application/x-www-form-urlencoded"};

    assertThat(http.post(path, "a=1&b=2", headers).body()).isEqualTo("run 1");
    assertThat(http.post(path, "b=2&a=%31", headers).body()).isEqualTo("run 1");
    assertProblem(http.post(path, "a=1&b=3", headers), 422, "key_reused");
  }

  @Test
  void anUploadCountsByItsContentAndTheHandlerCanStillReadIt() {
    assertThat(upload("/keyed-upload", "one", "AAA").body()).isEqualTo("got one");
    assertThat(header(upload("/keyed-upload", "one", "BBB"), REPLAYED)).isEqualTo("true");
    assertProblem(upload("/keyed-upload", "two", "AAA"), 422, "key_reused");

    assertThat(upload("/upload", "one", "AAA").body()).isEqualTo("got one");
    assertProblem(upload("/upload", "one", "BBB"), 409, "duplicate_request");
    assertThat(upload("/upload", "two", "AAA").body()).isEqualTo("got two");
  }

  @Test
  void eachUserHasKeysOfTheirOwn() {
    job.quick();
    for (int round = 0; round < 2; round++) {
      assertThat(http.post("/payments", order, KEY, "k", "X-User", "ann").body()).contains("run 1");
      assertThat(http.post("/payments", order, KEY, "k", "X-User", "bob").body()).contains("run 2");
    }
  }

  @Test
  void aCallerWhoHasLostTheRightGetsNoReplay() {
    job.quick();
    http.post("/restricted", order, KEY, job.id, "X-User", "ann", "X-Role", "CLERK");

    assertThat(http.post("/restricted", order, KEY, job.id, "X-User", "ann").body())
        .isEqualTo("caught: Access Denied");
    assertThat(
            http.post("/restricted", order, KEY, job.id, "X-User", "ann", "X-Role", "CLERK").body())
        .isEqualTo("run 1");
  }

  @Test
  void anErrorStatusFreesTheKeyUnlessErrorsAreReplayed() {
    job.quick();
    for (String path : List.of("/declined", "/declined", "/replay-errors", "/replay-errors")) {
      assertThat(http.post(path, order, KEY, job.id).statusCode()).isEqualTo(402);
    }

    assertThat(job.runs()).isEqualTo(3);
  }

  @Test
  void withReplayErrorsTheErrorPageIsReplayed() {
    job.quick();
    HttpResponse<String> first = http.post("/unhandled", order, KEY, job.id);
    HttpResponse<String> retry = http.post("/unhandled", order, KEY, job.id);

    assertThat(List.of(first.statusCode(), retry.statusCode())).containsOnly(500);
    assertThat(retry.body()).isEqualTo(first.body()).contains("timestamp");
    assertThat(job.runs()).isOne();
  }

  @Test
  void aResponseOverTheLimitReachesTheFirstCallerWholeAndIsNotKept() {
    job.quick();

    assertThat(json(http.post("/large", order, KEY, job.id)).size()).isEqualTo(5_000);
    assertProblem(http.post("/large", order, KEY, job.id), 409, "result_unavailable");
  }

  @Test
  void withoutTheHeaderAnOptionalKeyGuardsNothing() {
    String path = "/unread?id=" + job.quick().id;

    assertThat(http.post(path, "{}").body()).isEqualTo("run 1");
    assertThat(http.post(path, "{}").body()).isEqualTo("run 2");
  }

  @ParameterizedTest
  @CsvSource({"/payments, 201", "/orders, 409"})
  void whenTheClientHangsUpTheWorkEndsAndTheRetryLearnsOfIt(String path, int status)
      throws IOException {
    URI server = URI.create(http.url());
    try (Socket client = new Socket(server.getHost(), server.getPort())) {
      String request =
          "POST %s HTTP/1.1\r\nHost: localhost\r\n%s: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(path, KEY, job.id, order.length(), order);
      client.getOutputStream().write(request.getBytes(UTF_8));
      job.awaitStart();
    }
    hangUpIsNoticed();
    assertProblem(http.post(path, order, KEY, job.id), 409, "request_in_progress");

    assertThat(job.started().complete("paid")).isTrue();

    noClaimIsLeft();
    HttpResponse<String> retry = http.post(path, order, KEY, job.id);
    assertThat(retry.statusCode()).isEqualTo(status);
    assertThat(retry.body()).containsAnyOf("paid", "duplicate_request");
  }

  /** Waits for the server to see that a client has gone, where it looks before it writes. */
  void hangUpIsNoticed() {}

  private HttpResponse<String> upload(String path, String content, String boundary) {
    String body =
        "--%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\n%s\r\n--%s--\r\n"
            .formatted(boundary, content, boundary);
    return http.post(
        path, body, KEY, job.id, "Content-Type", "multipart/form-data; boundary=" + boundary);
  }

  static void assertProblem(HttpResponse<String> response, int status, String code) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(json(response).get("code").asString()).isEqualTo(code);
  }

  static String header(HttpResponse<String> response, String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  private static JsonNode json(HttpResponse<String> response) {
    return JsonMapper.shared().readTree(response.body());
  }
}
