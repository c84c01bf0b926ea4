package dev.idempotent.spring.internal.http.servlet;

import static dev.idempotent.spring.internal.http.servlet.Client.assertProblem;
import static dev.idempotent.spring.internal.http.servlet.Client.assertReplayed;
import static dev.idempotent.spring.internal.http.servlet.Client.send;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {

  private final Client client = new Client();

  @Test
  void aRetryGetsTheStatusTheHandlersHeadersAndTheBytesButNoCookie() {
    HttpResponse<String> first = client.post("/orders");
    HttpResponse<String> retry = client.post("/orders");

    assertThat(first.statusCode()).isEqualTo(201);
    assertThat(first.headers().map()).containsKeys("Location", "Set-Cookie", "Proxy-Authenticate");
    assertReplayed(first, retry);
    assertThat(retry.headers().allValues("Link")).containsExactly("</a>", "</b>");
    assertThat(retry.headers().map()).doesNotContainKeys("Set-Cookie", "Proxy-Authenticate");
    assertThat(client.runs()).isOne();
  }

  @Test
  void filtersSetTheirOwnHeadersAfreshAndOnce() {
    HttpResponse<String> first = client.post("/orders");
    HttpResponse<String> retry = client.post("/orders");

    assertThat(retry.headers().allValues("X-Request-Id"))
        .hasSize(1)
        .isNotEqualTo(first.headers().allValues("X-Request-Id"));
    assertThat(retry.headers().allValues("X-Frame-Options")).containsExactly("DENY");
    assertThat(retry.headers().allValues("Cache-Control")).containsExactly("max-age=5");
    assertThat(stored(client).result())
        .asString(ISO_8859_1)
        .contains("Location")
        .doesNotContain("X-Frame-Options", "X-Request-Id", "cart");
  }

  @ParameterizedTest
  @CsvSource({
    "/payments, 201",
    "/page, 200",
    "/primitive, 200",
    "/empty, 204",
    "/redirect, 302",
    "/view, 200",
    "/writer, 200",
    "/forward, 200",
    "/reason, 201",
    "/bytes/0, 200",
    "/bytes/65536, 200",
    "/async/deferred, 200",
    "/async/callable, 200",
    "/async/stage, 202",
    "/async/mono, 200",
    "/async/stream, 200",
    "/async/sized, 200",
    "/async/events, 200"
  })
  void anyKindOfResponseIsStoredBeforeItEndsAndIsReplayed(String path, int status) {
    Client slow = new Client("clerk", UUID.randomUUID() + Till.SLOW);

    HttpResponse<String> first = slow.post(path);

    assertThat(stored(slow).state()).isEqualTo(State.DONE);
    assertThat(first.statusCode()).isEqualTo(status);
    assertReplayed(first, slow.post(path));
    assertThat(slow.runs()).isOne();
  }

  @Test
  void textKeepsItsEncoding() {
    HttpResponse<String> view = client.post("/view");

    assertThat(view.headers().firstValue("Content-Type")).contains("text/html;charset=GBK");
    assertThat(new String(view.body().getBytes(ISO_8859_1), Charset.forName("GBK")))
        .startsWith("<p>收据 ");
    assertThat(client.post("/writer").body()).endsWith(" é");
  }

  @Test
  void aCharsetThatIsSetAfterTheWriterWasTakenHasNoEffect() {
    HttpResponse<String> first = client.post("/late-charset");

    assertThat(first.body()).endsWith(" é");
    assertThat(first.headers().firstValue("Content-Type").orElseThrow())
        .isEqualToIgnoringCase("text/plain;charset=ISO-8859-1");
    assertReplayed(first, client.post("/late-charset"));
  }

  @ParameterizedTest
  @ValueSource(ints = {Till.MAX_STORED + 1, 3_000_000})
  void aResponseOverTheLimitReachesItsCallerWholeAndIsNotKept(int size) {
    Client slow = new Client("clerk", UUID.randomUUID() + Till.SLOW);

    assertThat(slow.post("/bytes/" + size).body().getBytes(ISO_8859_1))
        .isEqualTo(Handlers.noise(size));
    assertThat(stored(slow).state()).isEqualTo(State.DONE);
    assertProblem(409, "result_unavailable", slow.post("/bytes/" + size));
    assertThat(slow.runs()).isOne();
  }

  @Test
  void twoUsersWithOneKeyEachRunAndSeeTheirOwnResponse() {
    Client other = new Client("other", client.key());

    HttpResponse<String> mine = client.post("/orders");
    HttpResponse<String> theirs = other.post("/orders");

    assertThat(theirs.body()).isNotEqualTo(mine.body());
    assertReplayed(mine, client.post("/orders"));
    assertReplayed(theirs, other.post("/orders"));
  }

  @Test
  void aCallerWhoHasLostTheRightGetsNoReplayUntilItIsBack() {
    Client clerk = new Client("temp", client.key());
    HttpResponse<String> first = clerk.post("/orders");

    Till.DISMISSED.add("temp");
    HttpResponse<String> denied = clerk.post("/orders");
    Till.DISMISSED.remove("temp");

    assertThat(denied.statusCode()).isEqualTo(403);
    assertThat(denied.headers().map()).doesNotContainKey("Location");
    assertReplayed(first, clerk.post("/orders"));
  }

  @Test
  void aQuotedKeyIsTheBareKey() {
    assertReplayed(
        client.post("/orders"), new Client("clerk", '"' + client.key() + '"').post("/orders"));
  }

  @Test
  void aMissingOrMalformedKeyIs400UnlessTheKeyIsOptional() {
    Http http = new Http(TestApp.url(Till.app()));

    assertProblem(400, "key_missing", http.post("/page", "{}"));
    assertProblem(400, "key_invalid", http.post("/page", "{}", "idempotency-key", "\"open"));
    assertProblem(400, "key_invalid", new Client("clerk", "k".repeat(256)).post("/optional"));
    assertThat(http.post("/optional", "{}").body())
        .hasSize(36)
        .isNotEqualTo(http.post("/optional", "{}").body());
    assertReplayed(client.post("/optional"), client.post("/optional"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/orders", "/async/deferred", "/async/callable", "/async/stage"})
  void aRetryIsToldToWaitWhileTheWorkRuns(String path) {
    Gate gate = client.gate();
    CompletableFuture<HttpResponse<String>> first = client.start(path);
    gate.awaitArrival();

    HttpResponse<String> early = client.post(path);
    gate.open();

    assertProblem(409, "request_in_progress", early);
    assertThat(early.headers().map()).containsKey("Retry-After");
    assertReplayed(first.join(), client.post(path));
  }

  @Test
  void withWaitForEveryCopyOfABurstGetsTheOneResponse() {
    Gate gate = client.gate();
    List<CompletableFuture<HttpResponse<String>>> burst =
        Stream.generate(() -> client.start("/patient")).limit(10).toList();
    gate.awaitArrival();
    await()
        .during(Duration.ofMillis(300))
        .atMost(Duration.ofSeconds(60))
        .until(() -> burst.stream().noneMatch(CompletableFuture::isDone));
    gate.open();

    assertThat(burst.stream().map(copy -> copy.join().body()).distinct())
        .singleElement()
        .asString()
        .hasSize(36);
    assertThat(client.runs()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/orders", "/bytes/60000", "/async/deferred"})
  void aClientThatHangsUpGetsTheResponseOnItsRetry(String path) throws IOException {
    Gate gate = client.gate();
    Socket socket = client.connect(path);
    gate.awaitArrival();
    socket.close();
    gate.open();

    HttpResponse<String> retry = client.postOnceSettled(path);

    assertThat(retry.headers().firstValue("Idempotent-Replayed")).contains("true");
    assertThat(retry.body()).isNotEmpty();
    assertThat(client.runs()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/async/stream", "/async/events"})
  void aStreamStillReachesTheClientAsItIsFlushed(String path) {
    Gate gate = client.gate();
    Iterator<String> lines =
        Client.HTTP
            .sendAsync(client.request(path).build(), BodyHandlers.ofLines())
            .join()
            .body()
            .iterator();

    assertThat(lines.next()).endsWith("first");
    gate.open();
    assertThat(lines).toIterable().isNotEmpty();
  }

  @Test
  @Tag("server")
  void theClaimLastsForTheLeaseAndTheResponseForTheTtlOrADay() {
    Gate gate = client.gate();
    CompletableFuture<HttpResponse<String>> first = client.start("/brief");
    gate.awaitArrival();
    assertThat(secondsLeft(client)).isBetween(0, 7);
    gate.open();
    first.join();
    assertThat(secondsLeft(client)).isBetween(8, 100);
    assertThat(client.storedKey()).endsWith(":brief#header:user=clerk:" + client.key());

    Client usual = new Client();
    usual.post("/orders");
    assertThat(secondsLeft(usual)).isBetween(86_000, 86_400);
  }

  private static Entry stored(Client client) {
    return TestApp.store(Till.app()).find(client.storedKey()).join().orElseThrow();
  }

  private static int secondsLeft(Client client) {
    return Integer.parseInt(RedisServer.shared().cli("TTL", client.storedKey()).strip());
  }

  @Test
  void aReplayComesBeforeAnInnerGuardWhichStillRefusesANewKey() {
    String path = "/stacked?no=" + UUID.randomUUID();
    Client newKey = new Client();

    assertReplayed(client.post(path), client.post(path));
    assertProblem(409, "duplicate_request", newKey.post(path));
    assertThat(newKey.storedKey()).isEmpty();
  }

  @Test
  void aRefusedTokenIsNotStoredAndASpentOneStillGetsItsReplay() {
    assertProblem(400, "token_missing", client.post("/token"));
    String token = client.post("/new-token").body();

    assertReplayed(
        send(client.request("/token").header("Submit-Token", token)),
        send(client.request("/token").header("Submit-Token", token)));
    assertThat(client.runs()).isOne();
  }

  @Test
  void anEndpointWithoutTheAnnotationHasTheServersOwnStreamsAndIsNotHeldBack() {
    Gate gate = client.gate();
    Iterator<String> lines =
        Client.HTTP
            .sendAsync(client.request("/plain").build(), BodyHandlers.ofLines())
            .join()
            .body()
            .iterator();

    assertThat(lines.next()).doesNotContain("dev.idempotent");
    gate.open();
    assertThat(client.storedKey()).isEmpty();
  }

  @Test
  @Tag("server")
  void aFirstCallSendsRedisTwoCommandsAndAReplayOne() throws IOException {
    new Client().post("/orders");
    RedisServer redis = RedisServer.shared();
    try (Socket monitor = new Socket(redis.host(), redis.port())) {
      monitor.setSoTimeout(60_000);
      monitor.getOutputStream().write("MONITOR\r\n".getBytes(UTF_8));
      BufferedReader log =
          new BufferedReader(new InputStreamReader(monitor.getInputStream(), UTF_8));
      assertThat(log.readLine()).isEqualTo("+OK");

      client.post("/orders");
      assertThat(commandsSoFar(log)).hasSize(2);
      client.post("/orders");
      assertThat(commandsSoFar(log)).hasSize(1);
    }
  }

  private List<String> commandsSoFar(BufferedReader log) {
    String end = RedisServer.shared().cli("ECHO", UUID.randomUUID().toString()).strip();
    return log.lines()
        .takeWhile(line -> !line.contains(end))
        .filter(line -> line.contains(client.key()) && !line.contains(" lua] "))
        .toList();
  }
}
