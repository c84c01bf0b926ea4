package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class KafkaBatchTest extends BrokerContract {
  KafkaBatchTest() {
    // Cloud Stream, which is on the class path, would make the values bytes.
    super(
        Kafka.SHARED,
        Listeners.class,
        "spring.kafka.listener.type=batch",
        "spring.kafka.consumer.value-deserializer=org.apache.kafka.common.serialization.StringDeserializer");
  }

  static class Listeners {
    @Autowired Work work;

    @KafkaListener(topics = "${payments}", groupId = "${payments}")
    @Idempotent(name = "book-payment", key = "#paymentIds", durable = true)
    @Transactional
    public void book(List<String> paymentIds) {
      paymentIds.forEach(work::book);
    }

    @KafkaListener(topics = "${left}", groupId = "${left}")
    @Idempotent(name = "note", key = "#bodies")
    public void left(List<String> bodies) {
      bodies.forEach(body -> work.note("left", body));
    }

    @KafkaListener(topics = "${right}", groupId = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(List<String> bodies) {
      bodies.forEach(body -> work.note("right", body));
    }

    @Bean
    static DefaultErrorHandler deadLetterAtOnce(
        KafkaTemplate<?, ?> template, @Value("${dead}") String dead) {
      return KafkaTest.Listeners.deadLetterAtOnce(template, dead);
    }
  }
}
