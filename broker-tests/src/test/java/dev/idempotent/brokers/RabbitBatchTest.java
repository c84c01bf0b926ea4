package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class RabbitBatchTest extends BrokerContract {
  RabbitBatchTest() {
    super(
        new Rabbit(),
        Listeners.class,
        "spring.rabbitmq.listener.simple.consumer-batch-enabled=true",
        "spring.rabbitmq.listener.simple.batch-size=50");
  }

  static class Listeners {
    @Autowired Work work;

    @RabbitListener(queues = "${payments}")
    @Idempotent(name = "book-payment", key = "#paymentIds", durable = true)
    @Transactional
    public void book(List<String> paymentIds) {
      paymentIds.forEach(work::book);
    }

    @RabbitListener(queues = "${left}")
    @Idempotent(name = "note", key = "#bodies")
    public void left(List<String> bodies) {
      bodies.forEach(body -> work.note("left", body));
    }

    @RabbitListener(queues = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(List<String> bodies) {
      bodies.forEach(body -> work.note("right", body));
    }
  }
}
