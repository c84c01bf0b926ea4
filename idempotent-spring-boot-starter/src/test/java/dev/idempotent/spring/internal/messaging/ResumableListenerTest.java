package dev.idempotent.spring.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;

@Tag("server")
class ResumableListenerTest {
  private static final String TOPIC = "resumable-payments";
  private static final List<String> RAN = new CopyOnWriteArrayList<>();

  static class Payments {
    @KafkaListener(topics = TOPIC, groupId = TOPIC)
    @Idempotent(name = "pay", key = "#record.value()", resumable = true)
    public void pay(ConsumerRecord<String, String> record) {
      IdempotentCall call = IdempotentCall.current();
      call.step("open", () -> RAN.add("open"));
      call.remoteStep(
          "charge",
          key -> {
            RAN.add(key);
            if (RAN.size() == 2) {
              throw new IllegalStateException("The provider's reply was lost");
            }
          });
      call.step("close", () -> RAN.add("close"));
    }
  }

  @Test
  void aRedeliveryCarriesOnAndALaterCopyIsSkippedWithoutItsKey() {
    Kafka.SHARED.create(List.of(TOPIC));
    try (ConfigurableApplicationContext app = Kafka.SHARED.app(Payments.class).withJdbc().start()) {
      String key = TestApp.prefix(app) + "pay@" + TOPIC + ":order-1";
      for (int copy = 0; copy < 2; copy++) {
        Kafka.SHARED.send(TOPIC, "order-1", Map.of());
        await().atMost(Duration.ofSeconds(60)).until(() -> Kafka.SHARED.backlog(TOPIC) == 0);
        assertThat(TestApp.store(app).remove(key).join()).isTrue();
      }

      String charge = Keys.derived(key, "charge");
      assertThat(RAN).containsExactly("open", charge, charge, "close");
    }
  }
}
