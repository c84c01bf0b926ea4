package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.Outcome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Without a dead-letter topic, so a message that fails is lost. */
@Tag("long")
class StreamOnKafkaTest extends BrokerContract {
  StreamOnKafkaTest() {
    super(
        Kafka.SHARED,
        Functions.class,
        Functions.boundTo(
            "kafka",
            "spring.cloud.stream.kafka.binder.min-partition-count=2",
            "spring.cloud.stream.kafka.bindings.extra-in-0.consumer.ack-mode=MANUAL"));
  }

  @Test
  void keysOfTheFirstReleaseAreFound() throws Exception {
    assertPlainKeysAreHonoured();
  }

  @Test
  void theKeyFollowsAManualAcknowledgement() throws Exception {
    assertTheKeyFollowsTheAcknowledgement();
  }

  @Test
  void aBatchWaitsForItsServiceAndSurvivesAShutdown() throws Exception {
    assertAMessageWaitsAndSurvivesAShutdown("out");
  }

  @Test
  void aFunctionsReplyIsReplayed() throws Exception {
    String id = newId();
    broker.send("echo-in-0", id, id);
    broker.send("echo-in-0", id, id);

    await().until(() -> work.count(id, Outcome.REPLAYED) == 1);
    assertThat(work.doneWith(id)).hasSize(1);
  }
}
