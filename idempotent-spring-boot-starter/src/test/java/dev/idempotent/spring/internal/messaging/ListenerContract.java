package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.internal.guard.Outcome.ABANDONED;
import static dev.idempotent.internal.guard.Outcome.COMPLETED;
import static dev.idempotent.internal.guard.Outcome.KEY_REUSED;
import static dev.idempotent.internal.guard.Outcome.OUTCOME_UNKNOWN;
import static dev.idempotent.internal.guard.Outcome.RELEASED;
import static dev.idempotent.internal.guard.Outcome.REPLAYED;
import static dev.idempotent.internal.guard.Outcome.REQUEST_IN_PROGRESS;
import static dev.idempotent.internal.guard.Outcome.SKIPPED;
import static dev.idempotent.internal.guard.Outcome.STORE_UNAVAILABLE;
import static dev.idempotent.internal.guard.Outcome.UNGUARDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotency;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * What holds on every broker. Each listener has one name for its destination, its container and its
 * operation; a message's body is its id.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("server")
abstract class ListenerContract {

  final Broker broker;
  ConfigurableApplicationContext app;
  Work work;

  private final int mostAttempts;
  private final List<String> setUps;
  private final List<String> others;
  private final Class<?>[] beans;
  private TcpProxy redis;
  private ConfigurableApplicationContext otherInstance;

  /**
   * Describes the broker's tests.
   *
   * @param mostAttempts no error handling here tries a failing message more often
   * @param setUps the broker's own ways to configure a listener, beside the common ones
   */
  ListenerContract(
      Broker broker,
      int mostAttempts,
      List<String> setUps,
      List<String> others,
      Class<?>... beans) {
    this.broker = broker;
    this.mostAttempts = mostAttempts;
    this.setUps =
        Stream.concat(
                Stream.of(
                    "plain", "strict", "manual", "swallowing", "retrying", "handlers", "service"),
                setUps.stream())
            .toList();
    this.others = others;
    this.beans = beans;
  }

  abstract Lifecycle container(String name);

  /** Waits until the broker has no message left to deliver again. */
  abstract void assertAllAcknowledged(String name);

  /** Called inside a listener, makes the broker's transaction fail when it commits. */
  abstract void spoilTheCommit();

  @BeforeAll
  void start() {
    broker.create(setUps);
    broker.create(others);
    broker.create(
        List.of(
            "dead",
            "by-header",
            "asking",
            "answers",
            "proceeding",
            "unguarded",
            "rejecting",
            "asking-by-header",
            "catching",
            "handing",
            "cumulative",
            "forgiving",
            "crossing",
            "forwarding"));
    redis = TcpProxy.to(RedisServer.shared().host(), RedisServer.shared().port());
    app =
        broker
            .app(beans)
            .withRedis(redis.host(), redis.port())
            .with("Jackson")
            .withJdbc()
            .properties(
                "idempotent.store-timeout=2s",
                "idempotent.operations.proceeding.on-store-failure=proceed",
                "logging.level.org.apache.kafka=error")
            .start();
    work = app.getBean(Work.class);
    otherInstance = TestApp.of().properties("idempotent.key-prefix=" + TestApp.prefix(app)).start();
    await().ignoreExceptions().until(() -> broker.consumers("strict") == 2);
  }

  @AfterAll
  void stop() {
    app.close();
    otherInstance.close();
    redis.close();
  }

  @Test
  void aDuplicateIsSkippedAndAcknowledgedInEverySetUp() {
    Map<String, String> ids = idForEachSetUp();
    ids.forEach((name, id) -> sendCopies(name, id, 3));

    ids.forEach(
        (name, id) -> {
          awaitOutcome(id, SKIPPED, 2);
          assertThat(work.notes(id)).as(name).containsExactly("done");
        });
    inParallel(name -> () -> assertAllAcknowledged(name));
  }

  @Test
  void theKeyNamesTheSubscriberAndIsKeptForADay() {
    String id = newId();
    broker.send("plain", id);
    awaitOutcome(id, COMPLETED, 1);

    assertThat(secondsLeft("plain@plain:" + id)).isBetween(86_000L, 86_400L);
  }

  @Test
  void aRunningMessageHoldsItsKeyOnALeaseOfThirtySeconds() {
    String id = newId();
    Gate gate = new Gate();
    work.script(id, List.of(gate::pass));
    broker.send("plain", id);
    gate.awaitArrival();

    assertThat(secondsLeft("plain@plain:" + id)).isBetween(1L, 30L);
    gate.open();
  }

  @Test
  void aCopyThatArrivesWhileTheFirstConsumerWorksIsHandledWhenThatOneFails() {
    String id = newId();
    Gate gate = new Gate();
    Runnable failLate =
        () -> {
          gate.pass();
          Work.FAIL.run();
        };
    work.script(id, List.of(failLate));
    sendCopies("strict", id, 2);
    awaitOutcome(id, REQUEST_IN_PROGRESS, 2);

    gate.open();

    awaitNotes(id, "dead", "done");
    assertAllAcknowledged("strict");
  }

  @Test
  void aMessageInProgressElsewhereOutwaitsAllRetriesUnseenByAnyErrorHandling() {
    Map<String, String> ids = idForEachSetUp();
    Gate end = new Gate();
    ids.forEach((name, id) -> holdElsewhere(name, name, id, end));
    Instant start = Instant.now();
    ids.forEach(broker::send);

    ids.values().forEach(id -> awaitOutcome(id, REQUEST_IN_PROGRESS, mostAttempts + 1));
    assertWaitingQuietly(ids, start);
    end.open();

    assertEachHandledOnce(ids);
  }

  @Test
  void noMessageIsLostInAStoreOutage() {
    outlastOutage(Duration.ZERO);
  }

  @Test
  @Tag("long")
  void noMessageIsLostInAStoreOutageOfAMinute() {
    outlastOutage(Duration.ofMinutes(1));
  }

  private void outlastOutage(Duration atLeast) {
    Map<String, String> ids = idForEachSetUp();
    String proceeding = newId();
    Instant start = Instant.now();
    redis.refuse();
    try {
      ids.forEach(broker::send);
      broker.send("proceeding", proceeding);

      ids.values().forEach(id -> awaitOutcome(id, STORE_UNAVAILABLE, mostAttempts + 1));
      awaitOutcome(proceeding, UNGUARDED, 1);
      await().until(() -> Instant.now().isAfter(start.plus(atLeast)));
      assertWaitingQuietly(ids, start);
    } finally {
      redis.resume();
    }

    assertEachHandledOnce(ids);
    assertThat(work.notes(proceeding)).containsExactly("done");
  }

  @Test
  void aContainerStopsWhileItsMessageWaitsAndTheMessageComesAgain() {
    Map<String, String> ids = idForEachSetUp();
    Gate end = new Gate();
    ids.forEach((name, id) -> holdElsewhere(name, name, id, end));
    ids.forEach(broker::send);
    ids.values().forEach(id -> awaitOutcome(id, REQUEST_IN_PROGRESS, 1));

    inParallel(name -> container(name)::stop);
    ids.forEach((name, id) -> await().alias(name).until(() -> broker.backlog(name) == 1));
    end.open();
    inParallel(name -> container(name)::start);

    assertEachHandledOnce(ids);
    await().until(() -> broker.consumers("strict") == 2);
  }

  @Test
  void aBusinessErrorStillReachesTheDeadLettersAndFreesTheKey() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("strict", id);
    awaitNotes(id, "dead");

    broker.send("strict", id);

    awaitNotes(id, "dead", "done");
  }

  @Test
  void aBusinessErrorStillReachesTheListenersErrorHandler() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("swallowing", id);

    awaitNotes(id, "error handler");
  }

  @Test
  void aBusinessErrorIsStillRetried() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("retrying", id);

    awaitOutcome(id, COMPLETED, 1);
    assertThat(work.outcomes(id)).containsExactly(RELEASED, COMPLETED);
  }

  @Test
  void aMessageThatTheMethodNacksRunsAgainAlthoughTheMethodReturned() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("manual", id);

    awaitNotes(id, "nack", "done");
    assertAllAcknowledged("manual");
  }

  @Test
  void aMessageThatIsNeverAcknowledgedRunsAgainEvenAfterADatabaseCommit() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("catching", id);
    awaitNotes(id, "logged");
    sendCopies("catching", id, 2);
    awaitNotes(id, "logged", "done");
    awaitOutcome(id, SKIPPED, 1);
    assertThat(work.notes(id)).containsExactly("logged", "done");
  }

  @Test
  void aCopyDoesNotHoldUpTheAcknowledgementThatCoversItsOriginal() {
    String id = newId();
    String last = "last-" + newId();
    sendInOrder("cumulative", id);
    awaitNotes(id, "done");
    sendInOrder("cumulative", id);
    awaitOutcome(id, SKIPPED, 1);
    assertThat(work.outcomes(id)).containsExactly(SKIPPED);

    sendInOrder("cumulative", last);

    awaitOutcome(id, COMPLETED, 1);
    assertAllAcknowledged("cumulative");
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void aSkippedCopyIsAcknowledgedAfterItsOriginal() {
    String id = newId();
    sendInOrder("cumulative", id);
    sendInOrder("cumulative", id);
    awaitOutcome(id, SKIPPED, 1);

    work.acks.get(id).run();

    awaitOutcome(id, COMPLETED, 1);
    assertAllAcknowledged("cumulative");
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void anErrorHandlerCannotAcknowledgeAMessageThatAStopTakesFromItsService() {
    String id = newId();
    Gate end = new Gate();
    holdElsewhere("service", "forgiving", id, end);
    broker.send("forgiving", id);
    awaitOutcome(id, REQUEST_IN_PROGRESS, 1);

    container("forgiving").stop();
    awaitNotes(id, "error handler");
    end.open();
    container("forgiving").start();

    awaitNotes(id, "error handler", "done");
  }

  @Test
  @Tag("long")
  void aTransactionThatHoldsAKeyLetsGoOfItInsteadOfWaitingForEver() {
    String held = newId();
    String wanted = newId();
    Gate end = new Gate();
    holdElsewhere("line", "crossing", wanted, end);
    broker.send("crossing", held + "," + wanted);

    awaitOutcome(held, RELEASED, 1);
    end.open();

    awaitOutcome(held, COMPLETED, 1);
    awaitOutcome(wanted, COMPLETED, 1);
    assertAllAcknowledged("crossing");
  }

  @Test
  void aKeyRunsUntilAnotherThreadAcknowledgesItsMessage() {
    String id = newId();
    broker.send("handing", id);
    await().until(() -> work.acks.containsKey(id));
    assertThat(secondsLeft("handing@handing:" + id)).isBetween(0L, 3L);
    assertThat(work.outcomes(id)).isEmpty();
    work.acks.get(id).run();
    awaitOutcome(id, COMPLETED, 1);
    assertThat(secondsLeft("handing@handing:" + id)).isGreaterThan(86_000L);
  }

  @Test
  @Tag("long")
  void anAcknowledgementAfterTheLeaseStillCompletesTheKey() {
    String id = newId();
    broker.send("handing", id);
    awaitOutcome(id, RELEASED, 1);
    work.acks.get(id).run();
    awaitOutcome(id, COMPLETED, 1);
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void whatAListenerSentIsSentAgainWhenTheBrokersCommitFails() {
    assertSentOnceAfterAFailedCommit("forwarding");
  }

  void assertSentOnceAfterAFailedCommit(String name) {
    String id = newId();
    work.script(id, List.of(this::spoilTheCommit));
    broker.send(name, id);
    awaitOutcome(id, COMPLETED, 1);
    broker.send(name, id);
    awaitOutcome(id, SKIPPED, 1);
    awaitNotes(id, "done", "done", "answer");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void workThatADatabaseCommittedIsNotRepeatedAndItsLostOutputIsReported(CapturedOutput log) {
    String id = newId();
    Runnable commitThenSpoil =
        () -> {
          app.getBean(TransactionTemplate.class).executeWithoutResult(status -> {});
          spoilTheCommit();
        };
    work.script(id, List.of(commitThenSpoil));
    broker.send("forwarding", id);
    awaitOutcome(id, SKIPPED, 1);
    assertThat(work.notes(id)).containsExactly("done");
    assertThat(log).contains(id + ", but the broker's transaction failed", "outbox");
  }

  @Test
  void aServiceReadsTheHeadersOfItsCallersMessage() {
    String key = newId();
    broker.send("service", newId(), Map.of("event-id", key));
    broker.send("service", newId(), Map.of("event-id", key));
    awaitOutcome(key, SKIPPED, 1);
  }

  @Test
  void aDuplicateThatTheMethodFindsItselfIsAcknowledged() {
    String id = newId();
    Runnable found =
        () -> {
          throw new DuplicateRequestException("already shipped");
        };
    work.script(id, List.of(found));
    broker.send("manual", id);

    awaitOutcome(id, Outcome.DUPLICATE_REQUEST, 1);
    assertAllAcknowledged("manual");
    assertThat(work.notes(id)).isEmpty();
  }

  @Test
  void aMessageWaitsTooForAGuardThatItsMethodCalls() {
    String id = newId();
    String inner = newId();
    Gate end = new Gate();
    holdElsewhere("inner", "inner", inner, end);
    Runnable nested =
        () -> app.getBean(Idempotency.class).operation("inner@inner").runOnce(inner, () -> {});
    work.script(id, List.of(nested, nested));
    broker.send("strict", id);

    awaitOutcome(id, COMPLETED, 1);
    end.open();
    assertThat(work.count(inner, REQUEST_IN_PROGRESS)).isEqualTo(2);
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void anUnknownOutcomeIsDeadLetteredUntilSomebodyFreesTheKey() {
    String id = newId();
    Runnable timeOut =
        () -> {
          throw new UncheckedIOException(new IOException("the bank did not answer"));
        };
    work.script(id, List.of(timeOut));
    sendCopies("strict", id, 2);
    awaitNotes(id, "dead", "dead");
    assertThat(work.outcomes(id)).contains(ABANDONED, OUTCOME_UNKNOWN);

    Idempotency idempotency = otherInstance.getBean(Idempotency.class);
    idempotency.forget("strict@strict:" + id);
    broker.send("strict", id);

    awaitNotes(id, "dead", "dead", "done");
  }

  @Test
  void aHeaderIsAKeyWhateverItsCaseAndAMessageWithoutItIsDeadLettered() {
    String key = newId();
    String id = newId();
    broker.send("by-header", id, Map.of("Event-Id", key));
    broker.send("by-header", id, Map.of("event-id", key));
    broker.send("by-header", id);

    awaitOutcome(key, SKIPPED, 1);
    awaitNotes(id, "done", "dead");
  }

  @Test
  void aDuplicateRequestGetsTheFirstReplyThoughItsDeliveryDiffers() {
    String id = newId();
    sendCopies("asking", id, 2);

    awaitNotes(id, "done", "answer", "answer");
    assertThat(work.outcomes(id)).containsExactly(COMPLETED, REPLAYED);
    assertAllAcknowledged("asking");
  }

  @Test
  void anotherRequestUnderAnAnsweredKeyIsDeadLetteredWithoutAReply() {
    Map<String, String> sameKey = Map.of("event-id", newId());
    String first = newId();
    String other = newId();
    broker.send("asking-by-header", first, sameKey);
    awaitNotes(first, "done", "answer");

    broker.send("asking-by-header", other, sameKey);

    awaitNotes(other, "dead");
    assertThat(work.outcomes(sameKey.get("event-id"))).containsExactly(COMPLETED, KEY_REUSED);
  }

  @Test
  void aListenerThatRejectsDuplicatesHasThemDeadLettered() {
    String id = newId();
    sendCopies("rejecting", id, 2);

    awaitNotes(id, "done", "dead");
    assertThat(work.outcomes(id)).containsExactly(COMPLETED, Outcome.DUPLICATE_REQUEST);
  }

  private void assertWaitingQuietly(Map<String, String> ids, Instant start) {
    ids.forEach(
        (name, id) -> {
          assertThat(work.notes(id)).as(name).isEmpty();
          assertThat((long) work.outcomes(id).size())
              .as("attempts of " + name)
              .isLessThan(15 + 4 * Duration.between(start, Instant.now()).toSeconds());
        });
  }

  private void assertEachHandledOnce(Map<String, String> ids) {
    ids.values().forEach(id -> awaitOutcome(id, COMPLETED, 1));
    inParallel(name -> () -> assertAllAcknowledged(name));
    ids.forEach((name, id) -> assertThat(work.notes(id)).as(name).containsExactly("done"));
  }

  private void inParallel(Function<String, Runnable> task) {
    setUps.stream()
        .map(name -> CompletableFuture.runAsync(task.apply(name), run -> new Thread(run).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** Has another instance work on the message until the gate opens, and then fail. */
  @SuppressWarnings("FutureReturnValueIgnored") // It is meant to fail.
  void holdElsewhere(String name, String subscriber, String id, Gate end) {
    Gate claimed = new Gate();
    claimed.open();
    claimed.holding(
        () ->
            otherInstance
                .getBean(Idempotency.class)
                .operation(name + "@" + subscriber)
                .runOnce(
                    id,
                    () -> {
                      claimed.pass();
                      end.pass();
                      Work.FAIL.run();
                    }));
  }

  private Map<String, String> idForEachSetUp() {
    return setUps.stream().collect(Collectors.toMap(name -> name, name -> name + "-" + newId()));
  }

  private long secondsLeft(String key) {
    return Long.parseLong(RedisServer.shared().cli("TTL", TestApp.prefix(app) + key).strip());
  }

  /** Sends to one partition, where there are several. */
  void sendInOrder(String name, String id) {
    broker.send(name, id);
  }

  void sendCopies(String name, String id, int copies) {
    for (int i = 0; i < copies; i++) {
      broker.send(name, id);
    }
  }

  void awaitOutcome(String id, Outcome outcome, int times) {
    await()
        .untilAsserted(
            () ->
                assertThat(work.count(id, outcome))
                    .as("%s for %s in %s", outcome, id, work.outcomes(id))
                    .isGreaterThanOrEqualTo(times));
  }

  void awaitNotes(String id, String... notes) {
    await().untilAsserted(() -> assertThat(work.notes(id)).containsExactlyInAnyOrder(notes));
  }

  static String newId() {
    return UUID.randomUUID().toString();
  }

  static ConditionFactory await() {
    return Awaitility.await().pollInterval(Duration.ofMillis(25)).atMost(Duration.ofSeconds(90));
  }
}
