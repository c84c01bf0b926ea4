package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.RedisServer;
import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.config.SqsMessageListenerContainerFactory;
import io.awspring.cloud.sqs.listener.MessageListenerContainerRegistry;
import io.awspring.cloud.sqs.listener.acknowledgement.BatchAcknowledgement;
import io.awspring.cloud.sqs.listener.errorhandler.ErrorHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.Message;
import software.amazon.awssdk.services.sqs.SqsAsyncClient;

/**
 * What only SQS has. Each test fills a queue and then starts its listener, whose first poll so gets
 * it all.
 */
@Tag("long")
@Tag("server")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class SqsQueuesTest {

  private static final String NO_KEY = "keyless";

  private final ElasticMq sqs = new ElasticMq();
  private RedisServer redis;
  private ConfigurableApplicationContext app;
  private Work work;

  @BeforeAll
  void start() {
    for (String queue :
        List.of("single.fifo", "batch.fifo", "manual.fifo", "bare", "bare.fifo", "hasty")) {
      sqs.create(deadOf(queue), deadOf(queue));
      sqs.create(queue, deadOf(queue));
    }
    redis = RedisServer.start();
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    List<String> properties = new ArrayList<>(sqs.properties());
    properties.addAll(Application.propertiesFor(redis, database));
    app = Application.start(Listeners.class, properties);
    work = app.getBean(Work.class);
  }

  @AfterAll
  void stop() {
    app.close();
    redis.close();
  }

  @BeforeEach
  void forgetNotes() {
    work.done.clear();
  }

  @ParameterizedTest
  @ValueSource(strings = {"single.fifo", "batch.fifo", "manual.fifo"})
  void aGroupKeepsItsOrderBehindARunningKeyThroughAStopAndATimeOut(
      String queue, CapturedOutput log) {
    int logged = log.getOut().length();
    app.getBean(Idempotency.class).operation("n@" + queue).runOnce("done", () -> {});
    hold(queue, "held");
    consume(queue, "done", "held", "b", "b", "c");
    await().until(() -> work.count(queue + ":held", Outcome.REQUEST_IN_PROGRESS) > 6);
    containerOf(queue).stop();
    sqs.send(queue, "d", "d");
    long attempts = work.count(queue + ":held", Outcome.REQUEST_IN_PROGRESS);
    containerOf(queue).start();
    // These attempts take longer than the messages behind it are invisible.
    await().until(() -> work.count(queue + ":held", Outcome.REQUEST_IN_PROGRESS) > attempts + 11);
    assertThat(work.done).isEmpty();

    redis.cli("DEL", keyOf(queue, "held"));

    assertDrained(queue, 0);
    assertThat(work.done).containsExactly("ran held", "ran b", "ran c", "ran d");
    assertThat(log.getOut().substring(logged)).doesNotContain("could not be kept invisible");
  }

  @ParameterizedTest
  @ValueSource(strings = {"bare", "bare.fifo"})
  void ofABatchOnlyTheMessageWithoutAKeyIsDeadLettered(String queue) {
    consume(queue, "a", NO_KEY, "b", "a");

    assertDrained(queue, 1);
    assertThat(work.done).containsExactlyInAnyOrder("ran a", "ran b");
  }

  @Test
  void anErrorHandlerGetsOnlyTheMessageWithoutAKey() {
    consume("batch.fifo", "x", NO_KEY, "y");

    assertDrained("batch.fifo", 0);
    assertThat(work.done).containsExactly("ran x", "ran y", "failed keyless");
  }

  /** This is why start-up warns of such a listener. */
  @Test
  void anAttemptThatOutlastsTheVisibilityUsesUpTheReceipts() {
    hold("hasty", "held");
    consume("hasty", "held");

    assertDrained("hasty", 1);
    containerOf("hasty").stop();
  }

  private void consume(String queue, String... ids) {
    containerOf(queue).stop();
    for (String id : ids) {
      sqs.send(queue, id, id.equals(NO_KEY) ? null : id);
    }
    await().until(() -> sqs.backlog(queue) == ids.length);
    containerOf(queue).start();
  }

  private void assertDrained(String queue, long dead) {
    await().during(Duration.ofMillis(500)).until(() -> sqs.backlog(queue) == 0);
    assertThat(sqs.backlog(deadOf(queue))).as("dead letters").isEqualTo(dead);
  }

  private Lifecycle containerOf(String queue) {
    return app.getBean(MessageListenerContainerRegistry.class).getContainerById(queue);
  }

  private void hold(String queue, String id) {
    redis.cli("SET", keyOf(queue, id), "1:R:0000000000000001:600000", "PX", "600000");
  }

  private static String keyOf(String queue, String id) {
    return "idempotent:n@" + queue + ":" + id;
  }

  private static String deadOf(String queue) {
    return "dead-" + queue;
  }

  private static ConditionFactory await() {
    return BrokerContract.await().atMost(Duration.ofMinutes(1));
  }

  static class Listeners {
    @Autowired Work work;

    @SqsListener(
        id = "single.fifo",
        value = "single.fifo",
        messageVisibilitySeconds = "4",
        factory = "swallowing")
    @Idempotent(name = "n", key = "header('event_id')")
    public void single(String body) {
      work.note("ran", body);
    }

    @SqsListener(
        id = "batch.fifo",
        value = "batch.fifo",
        messageVisibilitySeconds = "4",
        factory = "swallowing")
    @Idempotent(name = "n", key = "header('event_id')")
    public void batch(List<String> bodies) {
      bodies.forEach(body -> work.note("ran", body));
    }

    @SqsListener(
        id = "manual.fifo",
        value = "manual.fifo",
        messageVisibilitySeconds = "4",
        acknowledgementMode = "MANUAL")
    @Idempotent(name = "n", key = "header('event_id')")
    public void manual(List<String> bodies, BatchAcknowledgement<String> ack) {
      bodies.forEach(body -> work.note("ran", body));
      ack.acknowledge();
    }

    @SqsListener(id = "bare", value = "bare", messageVisibilitySeconds = "4")
    @Idempotent(name = "n", key = "header('event_id')")
    public void bare(List<String> bodies) {
      bodies.forEach(body -> work.note("ran", body));
    }

    @SqsListener(id = "bare.fifo", value = "bare.fifo", messageVisibilitySeconds = "4")
    @Idempotent(name = "n", key = "header('event_id')")
    public void bareFifo(List<String> bodies) {
      bodies.forEach(body -> work.note("ran", body));
    }

    @SqsListener(id = "hasty", value = "hasty", messageVisibilitySeconds = "1")
    @Idempotent(name = "n", key = "#body", waitFor = "8s")
    public void hasty(String body) {}

    @Bean
    static SqsMessageListenerContainerFactory<Object> defaultSqsListenerContainerFactory(
        SqsAsyncClient client) {
      return SqsMessageListenerContainerFactory.builder()
          .sqsAsyncClient(client)
          .configure(
              options ->
                  options
                      .pollTimeout(Duration.ofSeconds(1))
                      .maxDelayBetweenPolls(Duration.ofSeconds(1)))
          .build();
    }

    /** A handler that returns has its messages acknowledged. */
    @Bean
    static SqsMessageListenerContainerFactory<Object> swallowing(SqsAsyncClient client, Work work) {
      var factory = defaultSqsListenerContainerFactory(client);
      factory.setErrorHandler(
          new ErrorHandler<Object>() {
            @Override
            public void handle(Message<Object> message, Throwable failure) {
              work.note("failed", message.getPayload().toString());
            }

            @Override
            public void handle(Collection<Message<Object>> messages, Throwable failure) {
              messages.forEach(message -> handle(message, failure));
            }
          });
      return factory;
    }
  }
}
