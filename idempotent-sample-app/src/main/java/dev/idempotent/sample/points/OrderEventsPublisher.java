package dev.idempotent.sample.points;

import dev.idempotent.sample.order.OrderPlaced;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;

/** Sends after the commit, so a crash in between loses the event. An outbox table would not. */
@Component
@Profile("rabbitmq")
class OrderEventsPublisher {
  private final RabbitTemplate rabbit;

  OrderEventsPublisher(RabbitTemplate rabbit) {
    this.rabbit = rabbit;
  }

  @TransactionalEventListener
  void publish(OrderPlaced event) {
    rabbit.convertAndSend(OrderEventsQueue.NAME, event);
  }
}
