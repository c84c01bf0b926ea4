package dev.idempotent.brokers;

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
            "kafka", "spring.cloud.stream.kafka.bindings.extra-in-0.consumer.ack-mode=MANUAL"));
  }

  @Test
  void keysOfTheFirstReleaseAreFound() throws Exception {
    assertPlainKeysAreHonoured();
  }

  @Test
  void theKeyFollowsAManualAcknowledgement() throws Exception {
    assertTheKeyFollowsTheAcknowledgement();
  }
}
