package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import org.junit.jupiter.api.Tag;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;

@Tag("long")
class RabbitTest extends BrokerContract {
  RabbitTest() {
    super(new Rabbit(), Listeners.class);
  }

  static class Listeners {
    @Autowired Work work;

    @RabbitListener(queues = "${payments}")
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional
    public void book(String paymentId) {
      work.book(paymentId);
    }

    @RabbitListener(queues = "${left}")
    @Idempotent(name = "note", key = "#body")
    public void left(String body) {
      work.note("left", body);
    }

    @RabbitListener(queues = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(String body) {
      work.note("right", body);
    }
  }
}
