package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.HandlesMessages;
import dev.idempotent.spring.internal.policy.MisuseException;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.annotation.Async;
import reactor.core.publisher.Mono;

/** Listeners without a broker: no container here is ever started. */
class ListenerStartupTest {

  private static final String WAY_OUT = "Idempotency.operation(name).runOnce";

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(NoKey.class, "", "needs a key"),
        arguments(KafkaBatch.class, "", "#ids stands for one element"),
        arguments(RabbitBatch.class, "", "REPLAY"),
        arguments(KafkaList.class, "spring.kafka.listener.type=batch", "reads nothing of a record"),
        arguments(KafkaHandlerList.class, "spring.kafka.listener.type=batch", "take a List"),
        arguments(
            RabbitList.class,
            "spring.rabbitmq.listener.simple.consumer-batch-enabled=true",
            "duplicateOn"),
        arguments(ShareConsumer.class, "", WAY_OUT),
        arguments(IdHeader.class, "", "new on each delivery"),
        arguments(IdOfMessage.class, "", "new on each delivery"),
        arguments(IdInMap.class, "", "new on each delivery"),
        arguments(ReplyWithoutReplay.class, "", "onDuplicate = REPLAY"),
        arguments(PrimitiveReply.class, "", "wrapper type"),
        arguments(FutureReply.class, "", "asynchronous"),
        arguments(MonoReply.class, "", "asynchronous"),
        arguments(OnAnotherThread.class, "", "asynchronous"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  @Tag("slow")
  void aListenerThatCannotBeGuardedIsRefusedWithTheFix(Class<?> bean, String property, String fix) {
    TestApp app = withContainers(bean).properties(property.isEmpty() ? "unused=" : property);

    assertThatThrownBy(app::start)
        .isInstanceOf(MisuseException.class)
        .hasMessageContainingAll(bean.getSimpleName() + ".on(", fix);
  }

  @Test
  void aListAsOneMessagesPayloadAndAnIdOfTheProducersAreAccepted() {
    try (ConfigurableApplicationContext app =
        withContainers(KafkaList.class, RabbitList.class, OwnIds.class).start()) {
      assertThat(app.isRunning()).isTrue();
    }
  }

  @Test
  void calledDirectlyAListenerSkipsWhatIsDoneAndThrowsInsteadOfWaiting() {
    try (ConfigurableApplicationContext app = TestApp.of(Work.class, Direct.class).start()) {
      Direct listener = app.getBean(Direct.class);
      Work work = app.getBean(Work.class);
      Gate gate = new Gate();
      work.script("7", List.of(gate::pass));
      CompletableFuture<Void> first = gate.holding(() -> listener.on("7"));

      assertRefused("request_in_progress", () -> listener.on("7"));
      gate.open();
      first.join();
      listener.on("7");

      assertThat(work.notes("7")).containsExactly("done");
    }
  }

  private static TestApp withContainers(Class<?>... beans) {
    return TestApp.of(beans)
        .withoutRedis()
        .with("Kafka", "Rabbit", "Jackson")
        .properties(
            "idempotent.store=memory",
            "spring.kafka.listener.auto-startup=false",
            "spring.rabbitmq.listener.simple.auto-startup=false",
            "logging.level.org.springframework.boot.diagnostics=off");
  }

  static class Direct {
    @Autowired Work work;

    @KafkaListener(topics = "t")
    @Idempotent(key = "#id")
    public void on(String id) {
      work.run(id);
    }
  }

  static class NoKey {
    @RabbitListener(queues = "q")
    @Idempotent
    public void on(String id) {}
  }

  static class KafkaBatch {
    @KafkaListener(topics = "t", batch = "true")
    @Idempotent(key = "#ids[0]")
    public void on(List<String> ids) {}
  }

  static class RabbitBatch {
    @RabbitListener(queues = "q", batch = "true")
    @Idempotent(key = "#ids", onDuplicate = OnDuplicate.REPLAY)
    public void on(List<String> ids) {}
  }

  static class KafkaList {
    @KafkaListener(topics = "t")
    @Idempotent(key = "#sender")
    public void on(List<String> ids, @Header("sender") String sender) {}
  }

  @KafkaListener(topics = "t")
  static class KafkaHandlerList {
    @KafkaHandler
    @Idempotent(key = "#ids")
    public void on(Set<String> ids) {}
  }

  static class RabbitList {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#ids", duplicateOn = IllegalStateException.class)
    public void on(List<String> ids) {}
  }

  static class ShareConsumer {
    @Bean
    static ShareKafkaListenerContainerFactory<String, String> shares() {
      ShareKafkaListenerContainerFactory<String, String> factory =
          new ShareKafkaListenerContainerFactory<>(new DefaultShareConsumerFactory<>(Map.of()));
      factory.setAutoStartup(false);
      return factory;
    }

    @KafkaListener(topics = "t", groupId = "g", containerFactory = "shares")
    @Idempotent(key = "#id")
    public void on(String id) {}
  }

  static class IdHeader {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#p1")
    public void on(String body, @Header(MessageHeaders.ID) UUID messageId) {}
  }

  static class IdOfMessage {
    @KafkaListener(topics = "t")
    @Idempotent(key = "#message.headers.id")
    public void on(Message<String> message) {}
  }

  static class IdInMap {
    @KafkaListener(topics = "t")
    @Idempotent(key = "#all['id']")
    public void on(String body, @Headers Map<String, Object> all) {}
  }

  static class OwnIds {
    @KafkaListener(topics = "t")
    @Idempotent(key = "{#message.payload['id'], #message.headers['idempotency-key'], #identity}")
    public void on(
        Message<Map<String, String>> message, @Header UUID id, @Header("event") String identity) {}
  }

  static class ReplyWithoutReplay {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#id")
    public String on(String id) {
      return id;
    }
  }

  static class PrimitiveReply {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public int on(String id) {
      return id.length();
    }
  }

  static class FutureReply {
    @KafkaListener(topics = "t")
    @Idempotent(key = "#id")
    public CompletableFuture<Void> on(String id) {
      return CompletableFuture.completedFuture(null);
    }
  }

  static class MonoReply {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#id")
    public Mono<Void> on(String id) {
      return Mono.empty();
    }
  }

  static class OnAnotherThread {
    @Async
    @RabbitListener(queues = "q")
    @Idempotent(key = "#id")
    public void on(String id) {}
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aKeyThatNamesNoMessageIsReportedAndADeliveryTagSkipsNothing(CapturedOutput log) {
    try (ConfigurableApplicationContext app = TestApp.of(Work.class, PoorKeys.class).start()) {
      assertThat(log.getOut().lines().filter(line -> line.contains("PoorKeys.")))
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).contains(".tag(", "runs unguarded"),
              line -> assertThat(line).contains(".whole(", "reads a whole message"),
              line -> assertThat(line).contains(".record(", "reads a whole message"),
              line -> assertThat(line).contains(".offset(", "reads an offset"),
              line -> assertThat(line).contains(".jmsId(", "new on each delivery"),
              line ->
                  assertThat(line)
                      .contains(".keyless(", "needs a key", "guarded as a plain method"),
              line -> assertThat(line).contains(".idle(", "no effect without @Idempotent"));
      PoorKeys listeners = app.getBean(PoorKeys.class);
      for (String body : List.of("before the restart", "after it")) {
        listeners.tag(
            org.springframework.amqp.core.MessageBuilder.withBody(body.getBytes(UTF_8))
                .setDeliveryTag(1L)
                .build());
        assertThat(app.getBean(Work.class).notes(body)).containsExactly("done");
      }
      listeners.keyless("7");
      assertRefused("duplicate_request", () -> listeners.keyless("7"));
    }
  }

  @Test
  void onAnySourceAMarkedMethodWaitsSkipsAndHonoursTheKeysOfItsPlainPast() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Work.class, AnySource.class).properties("mail.group=mail").start()) {
      AnySource source = app.getBean(AnySource.class);
      Work work = app.getBean(Work.class);
      Message<String> message = new GenericMessage<>("7", Map.of("Event-Id", "e7"));
      Gate gate = new Gate();
      work.script("7", List.of(gate::pass));
      CompletableFuture<Void> first = gate.holding(() -> source.mail(message));
      CompletableFuture<Void> second =
          CompletableFuture.runAsync(() -> source.mail(message), run -> new Thread(run).start());
      ListenerContract.await().until(() -> work.count("e7", Outcome.REQUEST_IN_PROGRESS) > 1);
      gate.open();
      CompletableFuture.allOf(first, second).join();
      assertThat(work.notes("7")).containsExactly("done");
      assertThat(TestApp.store(app).find(TestApp.prefix(app) + "notify@mail:e7").join())
          .isPresent();

      app.getBean(Idempotency.class).operation("notify").runOnce("old", () -> {});
      for (String id : List.of("old", "new", "new")) {
        source.audit(id);
        source.archive(id);
      }
      assertThat(work.notes("old")).isEmpty();
      assertThat(work.notes("new")).containsExactly("audit", "archive");
    }
  }

  static class AnySource {
    @Autowired Work work;

    @HandlesMessages("${mail.group}")
    @Idempotent(name = "notify", key = "header('event-id')")
    public void mail(Message<String> message) {
      work.run(message.getPayload());
    }

    @HandlesMessages("audit")
    @Idempotent(name = "notify", key = "#id")
    public void audit(String id) {
      work.note(id, "audit");
    }

    @HandlesMessages("archive")
    @Idempotent(name = "notify", key = "#id")
    public void archive(String id) {
      work.note(id, "archive");
    }
  }

  static class PoorKeys {
    @Autowired Work work;

    @RabbitListener(queues = "q")
    @Idempotent(key = "#message.messageProperties.deliveryTag")
    public void tag(org.springframework.amqp.core.Message message) {
      work.run(new String(message.getBody(), UTF_8));
    }

    @RabbitListener(queues = "q")
    @Idempotent(key = "#message")
    public void whole(org.springframework.amqp.core.Message message) {}

    @KafkaListener(topics = "t")
    @Idempotent(key = "'r' + #p0.toString()")
    public void record(ConsumerRecord<String, String> record) {}

    @KafkaListener(topics = "t")
    @Idempotent(key = "#at")
    public void offset(String body, @Header("kafka_offset") long at) {}

    @JmsListener(destination = "q")
    @Idempotent(key = "#message.headers.id")
    public void jmsId(Message<String> message) {}

    @JmsListener(destination = "q")
    @Idempotent
    public void keyless(String body) {}

    @HandlesMessages
    public void idle(String body) {}

    @KafkaListener(topics = "t")
    @Idempotent(
        key =
            "{#record.partition(), #record.offset(), #record.value()['deliveryTag'], T(java.util.Objects).nonNull(#record)}")
    public void sound(ConsumerRecord<String, Map<String, String>> record) {}
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  @Tag("long")
  void settingsThatLoseMessagesAreReported(CapturedOutput log) {
    withContainers(Careless.class).start().close();

    assertThat(log.getOut())
        .containsPattern("Careless.none.* has acknowledge mode NONE")
        .containsPattern("Careless.first.* acknowledged before it runs")
        .containsPattern("Careless.unseen.* acknowledges by itself");
  }

  @EnableJms
  static class Careless {
    @RabbitListener(queues = "q", ackMode = "NONE")
    @Idempotent(key = "#id")
    public void none(String id) {}

    @JmsListener(destination = "q", containerFactory = "automatic")
    @Idempotent(key = "#id")
    public void first(String id) {}

    @JmsListener(destination = "q", containerFactory = "byHand")
    @Idempotent(key = "#id")
    public void unseen(String id) {}

    @Bean
    static DefaultJmsListenerContainerFactory automatic() {
      DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
      factory.setConnectionFactory(new SingleConnectionFactory());
      factory.setAutoStartup(false);
      return factory;
    }

    @Bean
    static DefaultJmsListenerContainerFactory byHand() {
      DefaultJmsListenerContainerFactory factory = automatic();
      factory.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE);
      factory.setAcknowledgeAfterListener(false);
      return factory;
    }
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  @Tag("server")
  void aMarkedMethodKeepsALongerPlainTtlAndSaysOnceThatItKnowsNoSubscriber(CapturedOutput log) {
    try (ConfigurableApplicationContext app =
        TestApp.of(Work.class, Shipping.class).properties("idempotent.ttl=7d").start()) {
      app.getBean(Shipping.class).ship("7");
      app.getBean(Shipping.class).ship("8");

      assertThat(
              Long.parseLong(
                  RedisServer.shared().cli("TTL", TestApp.prefix(app) + "service:7").strip()))
          .isGreaterThan(Duration.ofDays(6).toSeconds());
      assertThat(log.getOut()).containsOnlyOnce("Name the subscriber in @HandlesMessages");
    }
  }
}
