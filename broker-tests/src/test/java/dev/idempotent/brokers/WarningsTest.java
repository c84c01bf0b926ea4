package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.DatabaseServer;
import io.awspring.cloud.sqs.annotation.SqsListener;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.rocketmq.spring.annotation.MessageModel;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Set-ups that lose or skip messages. Only the SQS listener gets a container. */
@Tag("long")
@ExtendWith(OutputCaptureExtension.class)
class WarningsTest {

  @Test
  void eachIsReportedAtStartUp(CapturedOutput log) {
    ElasticMq sqs = new ElasticMq();
    sqs.create("always", "always");
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    List<String> properties = new ArrayList<>(sqs.properties());
    properties.addAll(
        List.of(
            "idempotent.store=memory",
            "spring.cloud.function.definition=payments",
            "spring.autoconfigure.exclude=org.springframework.cloud.stream.function.FunctionConfiguration,org.apache.rocketmq.spring.autoconfigure.RocketMQAutoConfiguration",
            "spring.datasource.url=" + database.jdbcUrl(),
            "spring.datasource.username=" + database.username(),
            "spring.datasource.password=" + database.password()));

    Application.start(Careless.class, properties).close();

    assertThat(log.getOut())
        .contains("has acknowledgement mode ALWAYS", "has maxReconsumeTimes = 0")
        .containsPattern("Broadcasts.onMessage.* gets broadcasts")
        .containsPattern("'payments' calls .*Plain.book.* Add @HandlesMessages");
  }

  @Import({Plain.class, Broadcasts.class})
  static class Careless {
    @SqsListener(value = "always", acknowledgementMode = "ALWAYS")
    @Idempotent(key = "#body")
    public void on(String body) {}

    @Bean
    static Consumer<String> payments(Plain ledger) {
      return ledger::book;
    }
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
