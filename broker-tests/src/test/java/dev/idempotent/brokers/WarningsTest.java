package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.DatabaseServer;
import io.awspring.cloud.sqs.annotation.SqsHandler;
import io.awspring.cloud.sqs.annotation.SqsListener;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.MessageModel;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQReplyListener;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Set-ups that lose or skip messages. Only the SQS listeners get containers. */
@Tag("long")
@ExtendWith(OutputCaptureExtension.class)
class WarningsTest {

  @Test
  void eachIsReportedAtStartUp(CapturedOutput log) {
    startAndStop(
        Careless.class,
        List.of("always", "brief", "patient", "usual", "unguarded"),
        "queue=brief",
        "spring.cloud.function.definition=payments");

    assertThat(log.getOut().lines().filter(line -> line.contains("acknowledgement mode ALWAYS")))
        .singleElement(STRING)
        .contains("[always]");
    assertThat(log.getOut().lines().filter(line -> line.contains("raise consumeTimeout")))
        .singleElement(STRING)
        .contains("Hasty.onMessage", "2 deliveries of 1 min", "lease of 300 s");
    assertThat(log.getOut())
        .contains("has maxReconsumeTimes = 0")
        .containsPattern("Broadcasts.onMessage.* gets broadcasts")
        .containsPattern("'payments' calls .*Plain.book.* Add @HandlesMessages");
    assertThat(log.getOut().lines().filter(line -> line.contains("Replies.onMessage")))
        .singleElement(STRING)
        .contains("set onDuplicate = REPLAY", "each refusal fails its message");
    assertThat(log.getOut().lines().filter(line -> line.contains("messageVisibilitySeconds")))
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).contains("Careless.brief", "at least 4"),
            line -> assertThat(line).contains("Patient.on", "at least 120"));
  }

  @Test
  void aQueueThatAnExpressionNamesIsReportedToo(CapturedOutput log) {
    startAndStop(Computed.class, List.of("computed"));

    assertThat(log.getOut()).contains("[computed] has acknowledgement mode ALWAYS");
  }

  private static void startAndStop(Class<?> listeners, List<String> queues, String... settings) {
    ElasticMq sqs = new ElasticMq();
    queues.forEach(queue -> sqs.create(queue, queue));
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    List<String> properties = new ArrayList<>(sqs.properties());
    properties.addAll(List.of(settings));
    properties.addAll(
        List.of(
            "idempotent.store=memory",
            "spring.autoconfigure.exclude=org.springframework.cloud.stream.function.FunctionConfiguration,org.apache.rocketmq.spring.autoconfigure.RocketMQAutoConfiguration"));
    properties.addAll(database.properties());
    Application.start(listeners, properties).close();
  }

  static class Computed {
    @SqsListener(value = "#{'comp' + 'uted'}", acknowledgementMode = "ALWAYS")
    @Idempotent(key = "#body")
    public void on(String body) {}
  }

  @Import({Plain.class, Broadcasts.class, Replies.class, Patient.class, Hasty.class, InOrder.class})
  static class Careless {
    @SqsListener(value = "always", acknowledgementMode = "ALWAYS")
    @Idempotent(key = "#body")
    public void on(String body) {}

    @SqsListener(value = "${queue}", messageVisibilitySeconds = "2")
    @Idempotent(key = "#body")
    public void brief(String body) {}

    @SqsListener("usual")
    @Idempotent(key = "#body")
    public void usual(String body) {}

    @SqsListener(
        value = "unguarded",
        messageVisibilitySeconds = "1",
        acknowledgementMode = "ALWAYS")
    public void unguarded(String body) {}

    @Bean
    static Consumer<String> payments(Plain ledger) {
      return ledger::book;
    }
  }

  @SqsListener("patient")
  static class Patient {
    @SqsHandler
    @Idempotent(key = "#body", waitFor = "1m")
    public void on(String body) {}
  }

  @RocketMQMessageListener(topic = "t", consumerGroup = "r")
  static class Replies implements RocketMQReplyListener<String, String> {
    @Override
    @Idempotent(key = "#id")
    public String onMessage(String id) {
      return id;
    }
  }

  @RocketMQMessageListener(
      topic = "t",
      consumerGroup = "h",
      maxReconsumeTimes = 1,
      consumeTimeout = 1)
  static class Hasty implements RocketMQListener<String> {
    @Override
    @Idempotent(key = "#id", lease = "5m")
    public void onMessage(String id) {}
  }

  @RocketMQMessageListener(
      topic = "t",
      consumerGroup = "o",
      maxReconsumeTimes = 1,
      consumeTimeout = 1,
      consumeMode = ConsumeMode.ORDERLY)
  static class InOrder implements RocketMQListener<String> {
    @Override
    @Idempotent(key = "#id", lease = "5m")
    public void onMessage(String id) {}
  }

  static class Plain {
    @Idempotent(key = "#id")
    public void book(String id) {}
  }

  @RocketMQMessageListener(
      topic = "t",
      consumerGroup = "g",
      maxReconsumeTimes = 0,
      messageModel = MessageModel.BROADCASTING)
  static class Broadcasts implements RocketMQListener<String> {
    @Override
    @Idempotent(key = "#id")
    public void onMessage(String id) {}
  }
}
