package dev.idempotent.sample.points;

import dev.idempotent.Idempotent;
import dev.idempotent.sample.order.OrderPlaced;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
@Profile("rabbitmq")
class PointsListener {
  private final JdbcClient jdbc;

  PointsListener(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @RabbitListener(queues = OrderEventsQueue.NAME)
  @Idempotent(name = "award-points", key = "{#event.userId, #event.orderId}", durable = true)
  @Transactional
  void award(OrderPlaced event) {
    jdbc.sql("insert into points (user_id, points) values (?, ?)")
        .params(event.userId(), event.total() / 100)
        .update();
  }
}
