package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.messaging.ListenerContract.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.idempotent.Idempotency;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Each test fills a destination and then starts its listener, whose first batch so holds it all.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("server")
class BatchListenerTest {

  private static final String NO_KEY = "keyless";

  private ConfigurableApplicationContext app;
  private RecordListeners.Seen seen;
  private Work work;

  @BeforeAll
  void start() {
    Kafka.SHARED.create(
        List.of(
            "b-payloads",
            "b-poll",
            "b-messages",
            "b-waiting",
            "b-durable",
            "b-manual",
            "b-transacted",
            "b-out"));
    app =
        Kafka.SHARED
            .app(
                Work.class,
                RecordListeners.class,
                RecordListeners.Seen.class,
                RecordListeners.Factories.class)
            .with("Rabbit")
            .withJdbc()
            .properties(Rabbit.SHARED.properties().toArray(String[]::new))
            .properties("logging.level.org.apache.kafka=error")
            .start();
    seen = app.getBean(RecordListeners.Seen.class);
    work = app.getBean(Work.class);
    sql().execute("CREATE TABLE booked ( id VARCHAR(20))");
    for (String queue : List.of("q-auto", "q-manual", "q-transacted", "q-advised", "q-dead")) {
      app.getBean(AmqpAdmin.class)
          .declareQueue(
              QueueBuilder.durable(queue)
                  .deadLetterExchange("")
                  .deadLetterRoutingKey("q-dead")
                  .build());
    }
  }

  @AfterAll
  void stop() {
    app.close();
  }

  @Test
  void theMethodGetsOnlyNewRecordsWithTheirHeadersAndThoseThatTheConditionLeavesOut() {
    done("b-payloads", "a");

    consume("b-payloads", "a", "b", "free", "b", "c", "free");

    assertHandled("b-payloads", "b1 free2 c4 free5");
  }

  @Test
  void aRecordWithoutAKeyFailsAloneAndInItsTurn() {
    done("b-poll", "a");

    consume("b-poll", "a", "b", NO_KEY, "c", "b");

    assertHandled("b-poll", "b", "dead keyless", "c");
  }

  @Test
  void aFailuresIndexNamesTheRightRecordAndThoseBeforeItAreDone() {
    done("b-messages", "a");
    seen.nextCall.put(
        "b-messages",
        any -> {
          throw new BatchListenerFailedException("out of stock", 1);
        });

    consume("b-messages", "a", "b", "b", "c", "d", "b");

    assertHandled("b-messages", "b c d", "dead c", "d");
    assertThat(stored("b-messages", "c")).isBlank();
  }

  @Test
  void recordsThatWereRolledBackRunAgainBeforeTheContainerCommitsThem() {
    seen.nextCall.put(
        "b-durable",
        records -> {
          throw new BatchListenerFailedException(
              "out of stock", (ConsumerRecord<?, ?>) ((List<?>) records).get(2));
        });

    consume("b-durable", "a", "a", "b", "c", "d");

    assertHandled("b-durable", "a b c d", "a b", "dead c", "d");

    redis("DEL", key("b-durable", "a"));
    consume("b-durable", "a", "c");

    assertHandled("b-durable", "a b c d", "a b", "dead c", "d", "c");
    assertThat(sql().queryForList("SELECT id FROM booked", String.class))
        .containsExactly("a", "b", "d", "c");
  }

  @Test
  void manualIndexesCountTheMethodsRecordsAndANackTakesDurableRowsBack() {
    done("b-manual", "a");
    List<Long> backlog = new CopyOnWriteArrayList<>();
    seen.nextCall.put(
        "b-manual",
        ack -> {
          ((Acknowledgment) ack).acknowledge(0);
          backlog.add(Kafka.SHARED.backlog("b-manual"));
          ((Acknowledgment) ack).nack(2, Duration.ZERO);
        });

    consume("b-manual", "a", "b", "b", "c", "d", "e");

    assertHandled("b-manual", "b c d e", "d e");
    assertThat(backlog).containsExactly(3L);

    consume("b-manual", "c", "e");

    assertHandled("b-manual", "b c d e", "d e");
  }

  @Test
  void aBatchWaitsForARunningRecordWithoutUsingUpItsLastAttempt() {
    seen.nextCall.put(
        "b-waiting",
        any -> {
          hold("b-waiting", "w2");
          Work.FAIL.run();
        });

    consume("b-waiting", "w1", "w2", "w3");
    // One stay on the thread has seven attempts at most.
    await().until(() -> work.count("w2", Outcome.REQUEST_IN_PROGRESS) > 8);

    assertThat(seen.notes("b-waiting")).containsExactly("w1 w2 w3");
    assertThat(Kafka.SHARED.backlog("b-waiting")).isEqualTo(3);

    redis("DEL", key("b-waiting", "w2"));

    assertHandled("b-waiting", "w1 w2 w3", "w1 w2 w3");
  }

  @Test
  @Tag("long")
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The broker refuses the record, and so the commit fails.
  void noRecordIsDoneWhenKafkasCommitFails() {
    hold("b-transacted", "t2");
    seen.nextCall.put(
        "b-transacted",
        any ->
            app.getBean(RecordListeners.Factories.class)
                .transactional
                .send("b-out", "x".repeat(100_000)));

    consume("b-transacted", "t1", "t2", "t1");
    await().until(() -> work.count("t2", Outcome.REQUEST_IN_PROGRESS) > 8);
    redis("DEL", key("b-transacted", "t2"));

    assertHandled("b-transacted", "t1 t2", "t1 t2");
    await().until(() -> work.count("t2", Outcome.COMPLETED) == 1);
  }

  @Test
  void aQueuesBatchWaitsAndIsThenNarrowedByEachMessagesHeader() {
    done("q-auto", "a");
    hold("q-auto", "r");

    enqueue("q-auto", "a", "b", "r", "b", "c");
    await().until(() -> work.count("r", Outcome.REQUEST_IN_PROGRESS) > 1);
    assertThat(seen.notes("q-auto")).isEmpty();
    redis("DEL", key("q-auto", "r"));

    assertDequeued("q-auto", "c", "b r c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keyless m1 m2", "m3 keyless m4", "m5 keyless m6 keyless"})
  void ofAQueuesBatchOnlyTheMessagesWithoutAKeyAreDeadLettered(String batch) {
    List<String> ids = List.of(batch.split(" "));
    List<String> good = ids.stream().filter(id -> !id.equals(NO_KEY)).toList();
    enqueue("q-auto", ids.toArray(String[]::new));

    assertDequeued("q-auto", good.get(1), String.join(" ", good));
    assertThat(deadLetters()).isEqualTo(ids.stream().filter(NO_KEY::equals).toList());
    assertThat(work.count(good.get(1), Outcome.SKIPPED)).as("redeliveries").isZero();
  }

  @Test
  void messagesWhoseWorkIsRolledBackWithTheBatchAreNotAcknowledged() {
    enqueue("q-advised", "a", NO_KEY, "b");
    await().until(() -> Rabbit.SHARED.backlog("q-dead") > 0);
    consumerOf("q-advised").stop();

    assertThat(deadLetters()).containsExactly("a", NO_KEY, "b");
    assertThat(stored("q-advised", "a")).isBlank();
  }

  @Test
  void whatIsLeftOutIsAnsweredForTheMethodAndOnlyNackedMessagesComeAgain() {
    done("q-manual", "a");
    seen.nextCall.put("q-manual", nacksAllButTheFirst -> {});

    enqueue("q-manual", "a", "b", NO_KEY, "c", "d", "b");

    assertDequeued("q-manual", "d", "b c d", "c d");
    assertThat(app.getBean(RabbitTemplate.class).receiveAndConvert("q-dead", 10_000))
        .isEqualTo(NO_KEY);
    assertThat(Rabbit.SHARED.backlog("q-dead")).isZero();
  }

  @Test
  @Tag("long")
  void noMessageIsDoneWhenTheChannelsCommitFails() {
    seen.nextCall.put(
        "q-transacted",
        channel -> {
          try {
            ((Channel) channel).basicPublish("absent", "", null, new byte[0]);
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
        });

    enqueue("q-transacted", "a", "b", "a");

    assertDequeued("q-transacted", "b", "a b", "a b");
  }

  @Test
  void aDirectCallIsGuardedByRecordToo() {
    RecordListeners listeners = app.getBean(RecordListeners.class);
    List<Object> got = new ArrayList<>();
    for (List<String> ids : List.of(List.of("x", "x"), List.of("x", "y"))) {
      seen.nextCall.put("b-waiting", got::add);
      listeners.waiting(ids);
    }

    assertThat(got).containsExactly(List.of("x"), List.of("y"));
  }

  @BeforeEach
  void forgetBatches() {
    seen.notes("b-waiting").clear();
    seen.notes("q-auto").clear();
  }

  @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"}) // The flush waits.
  private void consume(String topic, String... ids) {
    Lifecycle container =
        app.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(topic);
    container.stop();
    KafkaTemplate<String, String> template = app.getBean(KafkaTemplate.class);
    for (String id : ids) {
      ProducerRecord<String, String> record = new ProducerRecord<>(topic, 0, id, id);
      if (!id.equals(NO_KEY)) {
        record.headers().add("event", id.getBytes(UTF_8));
      }
      template.send(record);
    }
    template.flush();
    container.start();
  }

  private void assertHandled(String topic, String... notes) {
    await()
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(
            () -> {
              assertThat(seen.notes(topic)).containsExactly(notes);
              assertThat(Kafka.SHARED.backlog(topic)).isZero();
            });
    assertThat(seen.notes(topic)).containsExactly(notes);
  }

  private void enqueue(String queue, String... ids) {
    app.getBean(RabbitTemplate.class)
        .invoke(
            onOneChannel -> {
              for (String id : ids) {
                onOneChannel.convertAndSend(
                    queue,
                    (Object) id,
                    message -> {
                      if (!id.equals(NO_KEY)) {
                        message.getMessageProperties().setHeader("event", id);
                      }
                      return message;
                    });
              }
              return null;
            });
    await().until(() -> Rabbit.SHARED.backlog(queue) == ids.length);
    consumerOf(queue).start();
  }

  /** What a consumer has not acknowledged shows in the queue only once that consumer is gone. */
  private void assertDequeued(String queue, String lastId, String... notes) {
    await()
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(
            () -> {
              assertThat(seen.notes(queue)).containsExactly(notes);
              assertThat(stored(queue, lastId)).startsWith("1:D:");
            });
    consumerOf(queue).stop();
    await()
        .during(Duration.ofMillis(100))
        .until(() -> Rabbit.SHARED.consumers(queue) + Rabbit.SHARED.backlog(queue) == 0);
  }

  private List<Object> deadLetters() {
    RabbitTemplate template = app.getBean(RabbitTemplate.class);
    return Stream.generate(() -> template.receiveAndConvert("q-dead", 500))
        .takeWhile(Objects::nonNull)
        .toList();
  }

  private Lifecycle consumerOf(String queue) {
    return app.getBean(RabbitListenerEndpointRegistry.class).getListenerContainer(queue);
  }

  private void done(String subscriber, String id) {
    app.getBean(Idempotency.class).operation("b@" + subscriber).runOnce(id, () -> {});
  }

  private void hold(String subscriber, String id) {
    redis("SET", key(subscriber, id), "1:R:0000000000000001:600000", "PX", "600000");
  }

  private String stored(String subscriber, String id) {
    return redis("GET", key(subscriber, id));
  }

  private String key(String subscriber, String id) {
    return TestApp.prefix(app) + "b@" + subscriber + ":" + id;
  }

  private static String redis(String... command) {
    return RedisServer.shared().cli(command);
  }

  private JdbcTemplate sql() {
    return app.getBean(JdbcTemplate.class);
  }
}
