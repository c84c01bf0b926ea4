package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.internal.guard.Outcome.COMPLETED;
import static dev.idempotent.internal.guard.Outcome.OUTCOME_UNKNOWN;
import static dev.idempotent.internal.guard.Outcome.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotency;
import dev.idempotent.spring.testing.Gate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.Lifecycle;

class RabbitListenerTest extends ListenerContract {

  RabbitListenerTest() {
    super(
        Rabbit.SHARED,
        5,
        List.of("direct", "transacted", "quorum"),
        List.of(
            "refunds",
            "keyless",
            "keyless-retried",
            "batched",
            "forwarding-direct",
            "forwarding-managed",
            "forwarding-manual",
            "forwarding-pairs"),
        Work.class,
        Shipping.class,
        RabbitListeners.class,
        RabbitListeners.Handlers.class,
        RabbitListeners.Batches.class,
        RabbitListeners.Factories.class);
  }

  @Override
  Lifecycle container(String name) {
    return app.getBean(RabbitListenerEndpointRegistry.class).getListenerContainer(name);
  }

  /** The broker closes a channel that publishes to an exchange which it does not have. */
  @Override
  void spoilTheCommit() {
    app.getBean(RabbitListeners.Factories.class).sendInTransaction("absent", "lost");
  }

  /** What a consumer has not acknowledged shows in the queue only once that consumer is gone. */
  @Override
  void assertAllAcknowledged(String name) {
    container(name).stop();
    await().until(() -> broker.consumers(name) == 0);
    try {
      await()
          .alias(name)
          .during(Duration.ofMillis(100))
          .atMost(Duration.ofSeconds(20))
          .until(() -> broker.backlog(name) == 0);
    } finally {
      container(name).start();
    }
  }

  @Test
  void eachQueueHandlesABroadcastOnceAnonymousOnesToo() {
    String id = newId();
    Rabbit.SHARED.publish("news", "", id, Map.of());
    Rabbit.SHARED.publish("news", "", id, Map.of());

    awaitOutcome(id, SKIPPED, 2);
    assertThat(work.notes(id)).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void inManualModeARefusedMessageIsRejectedAndDoesNotClogItsConsumer() {
    String id = newId();
    sendCopies("keyless", id, 2);
    broker.send("keyless-retried", id);

    awaitNotes(id, "dead", "dead", "dead");
  }

  @Test
  void aBatchThatMustWaitComesAgainAndItsFinishedMessagesAreSkipped() {
    String shipped = newId();
    String waiting = newId();
    Gate end = new Gate();
    holdElsewhere("ship", "batched", waiting, end);
    broker.send("batched", shipped);
    // Two sends may take different channels, and so overtake each other.
    await().until(() -> broker.backlog("batched") == 1);
    broker.send("batched", waiting);
    await().until(() -> broker.backlog("batched") == 2);

    container("batched").start();
    awaitOutcome(shipped, SKIPPED, 1);
    end.open();

    awaitOutcome(waiting, COMPLETED, 1);
    assertAllAcknowledged("batched");
    assertThat(work.notes(shipped)).containsExactly("done");
    assertThat(work.notes(waiting)).containsExactly("done");
  }

  @Test
  void theProducersMessageIdIsAKey() {
    String id = newId();
    sendCopies("refunds", id, 2);

    awaitOutcome(id, SKIPPED, 1);
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void byDefaultAFailedMessageIsRequeuedWithoutEndAndGetsANewMessageHeadersIdEachTime() {
    String id = newId();
    work.script(id, Collections.nCopies(30, Work.FAIL));
    broker.send("unguarded", id);

    await().until(() -> work.notes(id).contains("done"));
    assertThat(work.notes(id)).hasSize(32).doesNotHaveDuplicates();
  }

  @Test
  void aRefusedMessageThatIsRequeuedComesOnceASecondUntilItsKeyIsFreed() {
    String id = newId();
    Runnable timeOut =
        () -> {
          throw new UncheckedIOException(new IOException("the bank did not answer"));
        };
    work.script(id, List.of(timeOut));
    Instant start = Instant.now();
    broker.send("plain", id);

    awaitOutcome(id, OUTCOME_UNKNOWN, 3);
    assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofSeconds(2));
    app.getBean(Idempotency.class).forget("plain@plain:" + id);

    awaitNotes(id, "done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"forwarding-direct", "forwarding-managed", "forwarding-manual"})
  void theKeyFollowsEveryKindOfChannelTransaction(String queue) {
    assertSentOnceAfterAFailedCommit(queue);
  }

  @Test
  void aDuplicateInTheSameTransactionDoesNotWaitForIt() {
    String id = newId();
    sendCopies("forwarding-pairs", id, 2);
    awaitNotes(id, "done", "answer");
    awaitOutcome(id, SKIPPED, 1);
    awaitOutcome(id, COMPLETED, 1);
    assertThat(work.outcomes(id)).containsExactlyInAnyOrder(COMPLETED, SKIPPED);
  }

  @Test
  void anAcknowledgementOfManyCompletesTheEarlierKeysToo() {
    List<String> ids = List.of(newId(), newId());
    for (String id : ids) {
      broker.send("handing", id);
      await().until(() -> work.acks.containsKey(id));
    }
    work.acks.get(ids.get(1)).run();
    ids.forEach(id -> awaitOutcome(id, COMPLETED, 1));
  }
}
