package dev.idempotent.brokers;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class StreamOnRabbitTest extends BrokerContract {
  private static final String ALL = "spring.cloud.stream.rabbit.default.consumer.";

  StreamOnRabbitTest() {
    super(
        new Rabbit(),
        Functions.class,
        Functions.boundTo(
            "rabbit",
            ALL + "queue-name-group-only=true",
            ALL + "bind-queue=false",
            ALL + "declare-exchange=false",
            ALL + "republish-to-dlq=false",
            ALL + "prefetch=10",
            "spring.cloud.stream.rabbit.bindings.out-in-0.consumer.enable-batching=true",
            "spring.cloud.stream.rabbit.bindings.echo-in-0.consumer.bind-queue=true",
            "spring.cloud.stream.rabbit.bindings.echo-in-0.consumer.declare-exchange=true",
            "spring.cloud.stream.rabbit.bindings.extra-in-0.consumer.acknowledge-mode=MANUAL"));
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
}
