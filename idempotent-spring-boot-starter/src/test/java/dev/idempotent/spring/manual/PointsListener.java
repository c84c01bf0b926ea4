package dev.idempotent.spring.manual;

import dev.idempotent.Idempotent;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
class PointsListener {
  private final JdbcClient jdbc;

  PointsListener(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @KafkaListener(topics = "orders-paid", groupId = "loyalty")
  @Idempotent(name = "award", key = "#orderNo", durable = true)
  @Transactional
  public void award(String orderNo) {
    jdbc.sql("insert into points values (?)").param(orderNo).update();
  }
}
