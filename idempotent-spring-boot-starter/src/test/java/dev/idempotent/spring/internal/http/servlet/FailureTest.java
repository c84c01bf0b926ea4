package dev.idempotent.spring.internal.http.servlet;

import static dev.idempotent.spring.internal.http.servlet.Client.assertProblem;
import static dev.idempotent.spring.internal.http.servlet.Client.assertReplayed;
import static dev.idempotent.spring.internal.http.servlet.Client.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.spring.testing.Gate;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class FailureTest {

  private final Client client = new Client("clerk", UUID.randomUUID() + Till.SLOW);

  @ParameterizedTest
  @CsvSource({
    "/fail/entity, 402",
    "/fail/status, 402",
    "/fail/sendError, 402",
    "/fail/handled, 402",
    "/fail/statusException, 402",
    "/fail/denied, 403",
    "/fail/unhandled, 500",
    "/fail/later, 200",
    "/stripe-like/later, 200",
    "/async/deferred?fail, 500",
    "/async/callable?fail, 500",
    "/async/stage?fail, 500",
    "/async/mono?fail, 500"
  })
  void aFailureHasFreedTheKeyByTheTimeItsResponseEnds(String path, int status) {
    assertThat(client.post(path).statusCode()).isEqualTo(status);

    assertThat(client.storedKey()).isEmpty();
    assertThat(client.runs()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "/stripe-like/entity, 402", "/stripe-like/status, 402", "/stripe-like/sendError, 402",
    "/stripe-like/handled, 402", "/stripe-like/statusException, 402", "/stripe-like/denied, 403",
    "/stripe-like/unhandled, 500", "/stripe-like/unwritable, 500", "/async/stripe-like?fail, 500"
  })
  void withReplayErrorsARetryGetsTheSameErrorDownToTheErrorPagesTimestamp(String path, int status) {
    HttpResponse<String> first = client.post(path);

    assertThat(first.statusCode()).isEqualTo(status);
    assertThat(first.body()).isNotEmpty();
    assertReplayed(first, client.post(path));
    assertThat(client.runs()).isOne();
  }

  @Test
  void anErrorPageInHtmlIsReplayedToo() {
    HttpResponse<String> first =
        send(client.request("/stripe-like/unhandled").header("Accept", "text/html"));

    assertThat(first.body()).startsWith("<html>");
    assertReplayed(first, client.post("/stripe-like/unhandled"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/fail/timeout", "/stripe-like/timeout"})
  void aKeepOnExceptionLeavesTheOutcomeUnknown(String path) {
    assertThat(client.post(path).statusCode()).isEqualTo(500);

    assertProblem(409, "outcome_unknown", client.post(path));
  }

  @Test
  void workWhoseResponseCannotBeWrittenDoesNotRunAgain() {
    assertThat(client.post("/fail/unwritable").statusCode()).isEqualTo(500);

    assertProblem(409, "result_unavailable", client.post("/fail/unwritable"));
    assertThat(client.runs()).isOne();
  }

  @Test
  void workWhoseResponseTheClientDoesNotAcceptDoesNotRunAgain() {
    assertThat(send(client.request("/page").header("Accept", "image/png")).statusCode())
        .isEqualTo(406);

    assertProblem(409, "result_unavailable", client.post("/page"));
  }

  @Test
  void aStreamThatBreaksOffIsNotReplayedAndDoesNotRunAgain() {
    client.start("/async/stream?fail").exceptionally(brokenOff -> null).join();

    assertProblem(409, "result_unavailable", client.postOnceSettled("/async/stream?fail"));
    assertThat(client.runs()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"/async/stage?hurry", "/async/callable?hurry", "/async/stripe-like?hurry"})
  void afterATimeOutTheKeyIsHeldUntilTheWorkEnds(String path) {
    Gate gate = client.gate();
    assertThat(client.post(path).statusCode()).isEqualTo(503);

    assertProblem(409, "request_in_progress", client.post(path));
    gate.open();
    assertProblem(409, "result_unavailable", client.postOnceSettled(path));
    assertThat(client.runs()).isOne();
  }

  @Test
  void workThatFailsAfterATimeOutFreesTheKeyThen() {
    Gate gate = client.gate();
    assertThat(client.post("/async/stage?hurry&fail").statusCode()).isEqualTo(503);
    assertThat(client.storedKey()).isNotEmpty();

    gate.open();

    await().atMost(Duration.ofSeconds(60)).until(() -> client.storedKey().isEmpty());
  }

  @Test
  void aDeferredResultThatTimesOutLeavesTheOutcomeUnknown() {
    Gate gate = client.gate();
    assertThat(client.post("/async/deferred?hurry").statusCode()).isEqualTo(503);

    assertProblem(409, "outcome_unknown", client.post("/async/deferred?hurry"));
    gate.open();
  }

  @Test
  void aHandlerWithAnAsyncContextOfItsOwnIsServedAndDoesNotRunAgain() {
    assertThat(client.post("/own-async").body()).hasSize(36);

    assertProblem(409, "outcome_unknown", client.postOnceSettled("/own-async"));
  }
}
