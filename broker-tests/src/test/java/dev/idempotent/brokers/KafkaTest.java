package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.backoff.FixedBackOff;

@Tag("long")
class KafkaTest extends BrokerContract {
  KafkaTest() {
    super(Kafka.SHARED, Listeners.class);
  }

  static class Listeners {
    @Autowired Work work;

    @KafkaListener(topics = "${payments}", groupId = "${payments}")
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void book(String paymentId) {
      work.book(paymentId);
    }

    @KafkaListener(topics = "${left}", groupId = "${left}")
    @Idempotent(name = "note", key = "#body")
    public void left(String body) {
      work.note("left", body);
    }

    @KafkaListener(topics = "${right}", groupId = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(String body) {
      work.note("right", body);
    }

    @Bean
    static DefaultErrorHandler deadLetterAtOnce(
        KafkaTemplate<?, ?> template, @Value("${dead}") String dead) {
      return new DefaultErrorHandler(
          new DeadLetterPublishingRecoverer(
              template, (record, failure) -> new TopicPartition(dead, 0)),
          new FixedBackOff(0, 0));
    }
  }
}
