package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.internal.guard.Outcome.COMPLETED;
import static dev.idempotent.internal.guard.Outcome.RELEASED;
import static dev.idempotent.internal.guard.Outcome.REQUEST_IN_PROGRESS;
import static dev.idempotent.internal.guard.Outcome.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.Gate;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;

class KafkaListenerTest extends ListenerContract {

  KafkaListenerTest() {
    super(
        Kafka.SHARED,
        10,
        List.of("async-acks", "seekless", "advised", "transacted"),
        List.of("events", "committing", "later", "hurried", "orders-paid", "orders-batched"),
        Work.class,
        Shipping.class,
        KafkaListeners.class,
        KafkaListeners.Handlers.class,
        KafkaListeners.Documented.class,
        KafkaListeners.Factories.class);
  }

  @Override
  MessageListenerContainer container(String name) {
    return app.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(name);
  }

  /** The producer takes this record, and the broker refuses it. */
  @Override
  void spoilTheCommit() {
    app.getBean(KafkaListeners.Factories.class).sendInTransaction("x".repeat(100_000));
  }

  @Override
  void assertAllAcknowledged(String name) {
    await().alias(name).until(() -> broker.backlog(name) == 0);
  }

  @Override
  void sendInOrder(String name, String id) {
    Kafka.SHARED.sendToFirstPartition(name, id);
  }

  @Test
  void aListenerMayTakeTheConsumersClassAndCommitThroughIt() {
    String id = newId();
    String last = "last-" + newId();
    sendInOrder("committing", id);
    sendInOrder("committing", last);

    awaitOutcome(id, COMPLETED, 1);
    awaitOutcome(last, COMPLETED, 1);
    assertThat(work.outcomes(id)).containsExactly(COMPLETED);
  }

  @Test
  @Tag("long")
  void anUnguardedAsynchronousListenerKeepsItsRetryTopics() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("later", id);

    awaitNotes(id, "done");
    assertThat(
            AopUtils.isAopProxy(container("later").getContainerProperties().getMessageListener()))
        .isFalse();
  }

  @Test
  void twoConsumerGroupsEachHandleOneEventOnce() {
    String id = newId();
    sendCopies("events", id, 2);

    awaitOutcome(id, SKIPPED, 2);
    assertThat(work.notes(id)).containsExactlyInAnyOrder("audit", "mail");
  }

  @Test
  void byDefaultARecordHasNoMessageHeadersIdAndIsSkippedAfterTenFailures() {
    String id = newId();
    work.script(id, Collections.nCopies(10, Work.FAIL));
    broker.send("unguarded", id);

    assertAllAcknowledged("unguarded");
    assertThat(work.notes(id)).hasSize(10).containsOnly("id null");
  }

  @Test
  void aBusinessErrorStillGetsTheDefaultTenAttempts() {
    String id = newId();
    work.script(id, Collections.nCopies(10, Work.FAIL));
    broker.send("plain", id);

    assertAllAcknowledged("plain");
    assertThat(work.outcomes(id)).hasSize(10).containsOnly(RELEASED);
  }

  @Test
  void aRetryTopicHasItsOwnGroupButSharesTheMainListenersKeys() {
    String id = newId();
    work.script(id, List.of(Work.FAIL));
    broker.send("retrying", id);
    awaitOutcome(id, COMPLETED, 1);
    assertThat(work.notes("groups of " + id)).hasSize(2).doesNotHaveDuplicates();

    broker.send("retrying", id);

    awaitOutcome(id, SKIPPED, 1);
    assertThat(work.notes(id)).containsExactly("done");
  }

  @Test
  void aConsumerPollsBetweenAttemptsAndServesItsOtherPartitions() {
    String waiting = newId();
    String other = newId();
    Gate end = new Gate();
    holdElsewhere("hurried", "hurried", waiting, end);
    broker.send("hurried", waiting);
    // Twelve pauses are longer than this consumer's max.poll.interval.ms.
    awaitOutcome(waiting, REQUEST_IN_PROGRESS, 13);

    broker.send("hurried", other);

    awaitNotes(other, "done");
    end.open();
    awaitNotes(waiting, "done");
  }

  @Test
  void theContainerStillFindsTheAdapterThatItObserves() {
    assertThat(container("plain").getContainerProperties().getMessageListener())
        .isInstanceOfSatisfying(
            DelegatingMessageListener.class,
            listener ->
                assertThat(listener.getDelegate())
                    .isInstanceOf(RecordMessagingMessageListenerAdapter.class));
  }

  @Test
  void aBatchListenerGuardsEachRecordWithTheApiAndCanShareAListenersKeys() {
    String shipped = newId();
    String waiting = newId();
    broker.send("orders-paid", shipped);
    awaitOutcome(shipped, COMPLETED, 1);
    Gate end = new Gate();
    holdElsewhere("ship", "warehouse", waiting, end);

    broker.send("orders-batched", shipped);
    sendCopies("orders-batched", waiting, 1);
    awaitOutcome(waiting, REQUEST_IN_PROGRESS, 11);
    end.open();

    assertAllAcknowledged("orders-batched");
    assertThat(work.notes(shipped)).containsExactly("done");
    assertThat(work.notes(waiting)).containsExactly("done");
  }
}
