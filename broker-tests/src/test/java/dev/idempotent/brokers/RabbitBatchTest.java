package dev.idempotent.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.Idempotent;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.springframework.amqp.core.Message;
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
    @Idempotent(name = "book-payment", key = "new String(#messages.body)", durable = true)
    @Transactional
    public void book(List<Message> messages) {
      bodies(messages).forEach(work::book);
    }

    @RabbitListener(queues = "${left}")
    @Idempotent(name = "note", key = "new String(#messages.body)")
    public void left(List<Message> messages) {
      bodies(messages).forEach(body -> work.note("left", body));
    }

    @RabbitListener(queues = "${right}")
    @Idempotent(name = "note", key = "header('event_id')")
    public void right(List<Message> messages) {
      bodies(messages).forEach(body -> work.note("right", body));
    }
  }

  private static List<String> bodies(List<Message> messages) {
    return messages.stream().map(message -> new String(message.getBody(), UTF_8)).toList();
  }
}
