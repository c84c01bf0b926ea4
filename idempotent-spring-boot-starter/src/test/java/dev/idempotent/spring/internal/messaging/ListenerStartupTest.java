package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.policy.MisuseException;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.scheduling.annotation.Async;
import reactor.core.publisher.Mono;

/** Listeners without a broker: no container here is ever started. */
class ListenerStartupTest {

  private static final String WAY_OUT = "Idempotency.operation(name).runOnce";

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(NoKey.class, "", "needs a key"),
        arguments(KafkaBatch.class, "", WAY_OUT),
        arguments(RabbitBatch.class, "", WAY_OUT),
        arguments(KafkaList.class, "spring.kafka.listener.type=batch", WAY_OUT),
        arguments(KafkaHandlerList.class, "spring.kafka.listener.type=batch", WAY_OUT),
        arguments(
            RabbitList.class,
            "spring.rabbitmq.listener.simple.consumer-batch-enabled=true",
            WAY_OUT),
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
    @Idempotent(key = "#ids")
    public void on(List<String> ids) {}
  }

  static class RabbitBatch {
    @RabbitListener(queues = "q", batch = "true")
    @Idempotent(key = "#ids")
    public void on(List<String> ids) {}
  }

  static class KafkaList {
    @KafkaListener(topics = "t")
    @Idempotent(key = "#ids")
    public void on(List<String> ids) {}
  }

  @KafkaListener(topics = "t")
  static class KafkaHandlerList {
    @KafkaHandler
    @Idempotent(key = "#ids")
    public void on(List<String> ids) {}
  }

  static class RabbitList {
    @RabbitListener(queues = "q")
    @Idempotent(key = "#ids")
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
}
