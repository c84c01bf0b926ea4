package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.messaging.ListenerContract.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.HandlesMessages;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;

/** A batch listener without a guard, which calls a guarded service for each message. */
@Tag("long")
class UnguardedBatchTest {
  private static final List<String> TOPICS =
      List.of("u-topic", "u-manual-topic", "u-transacted-topic", "u-out");
  private static final List<String> QUEUES = List.of("u-queue", "u-manual-queue");

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void create() {
    Kafka.SHARED.create(TOPICS);
    Rabbit.SHARED.create(QUEUES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"u-topic", "u-manual-topic", "u-queue", "u-manual-queue"})
  void aBatchThatWaitsInItsServiceSurvivesAShutdown(String destination) {
    try (ConfigurableApplicationContext app = start(destination)) {
      String key = TestApp.prefix(app) + "book@" + destination + ":" + id;
      RedisServer.shared().cli("SET", key, "1:R:0000000000000001:600000", "PX", "600000");
      send(destination);
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> app.getBean(Work.class).count(id, Outcome.REQUEST_IN_PROGRESS) > 6);
    }

    await()
        .atMost(Duration.ofSeconds(10))
        .untilAsserted(() -> assertThat(brokerOf(destination).backlog(destination)).isOne());
    try (ConfigurableApplicationContext app = start(destination)) {
      await().until(() -> app.getBean(Work.class).notes(id).contains("done"));
    }
  }

  @Test
  void eachGroupAndQueueHasItsOwnKeys() {
    try (ConfigurableApplicationContext app = start("u-topic", "u-queue")) {
      Work work = app.getBean(Work.class);
      List.of("u-topic", "u-queue", "u-topic", "u-queue").forEach(this::send);

      await().until(() -> work.notes(id).size() + work.count(id, Outcome.SKIPPED) == 4);
      assertThat(work.notes(id)).containsExactly("done", "done");
    }
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // The broker refuses the record.
  void aKeyIsFreedWhenKafkasCommitFails() {
    try (ConfigurableApplicationContext app = start("u-transacted-topic")) {
      Work work = app.getBean(Work.class);
      var output = app.getBean(RecordListeners.Factories.class).transactional;
      work.script(id, List.of(() -> output.send("u-out", "x".repeat(100_000))));
      send("u-transacted-topic");

      await().untilAsserted(() -> assertThat(work.notes(id)).containsExactly("done", "done"));
    }
  }

  private void send(String destination) {
    brokerOf(destination).send(destination, id, Map.of("event", id));
  }

  private static Broker brokerOf(String destination) {
    return TOPICS.contains(destination) ? Kafka.SHARED : Rabbit.SHARED;
  }

  private static ConfigurableApplicationContext start(String... listeners) {
    ConfigurableApplicationContext app =
        Kafka.SHARED
            .app(
                Work.class,
                Ledger.class,
                Listeners.class,
                RecordListeners.Seen.class,
                RecordListeners.Factories.class)
            .with("Rabbit")
            .properties(Rabbit.SHARED.properties().toArray(String[]::new))
            .properties("logging.level.org.apache.kafka=error")
            .start();
    for (String name : listeners) {
      if (TOPICS.contains(name)) {
        app.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(name).start();
      } else {
        app.getBean(RabbitListenerEndpointRegistry.class).getListenerContainer(name).start();
      }
    }
    return app;
  }

  static class Ledger {
    @Autowired Work work;

    @HandlesMessages
    @Idempotent(name = "book", key = "header('event')")
    public void book(Message<String> message) {
      work.run(message.getPayload());
    }
  }

  static class Listeners {
    @Autowired Ledger ledger;

    @KafkaListener(id = "u-topic", topics = "u-topic", containerFactory = "whole")
    @KafkaListener(
        id = "u-transacted-topic",
        topics = "u-transacted-topic",
        containerFactory = "transacted")
    @RabbitListener(id = "u-queue", queues = "u-queue", containerFactory = "queued")
    public void on(List<Message<String>> messages) {
      messages.forEach(ledger::book);
    }

    @KafkaListener(id = "u-manual-topic", topics = "u-manual-topic", containerFactory = "byHand")
    public void on(List<Message<String>> messages, Acknowledgment ack) {
      try {
        on(messages);
      } finally {
        ack.acknowledge();
      }
    }

    @RabbitListener(
        id = "u-manual-queue",
        queues = "u-manual-queue",
        containerFactory = "queued",
        ackMode = "MANUAL")
    public void on(List<Message<String>> messages, Channel channel) throws IOException {
      Message<String> last = messages.get(messages.size() - 1);
      try {
        on(messages);
      } finally {
        channel.basicAck(last.getHeaders().get(AmqpHeaders.DELIVERY_TAG, Long.class), true);
      }
    }
  }
}
