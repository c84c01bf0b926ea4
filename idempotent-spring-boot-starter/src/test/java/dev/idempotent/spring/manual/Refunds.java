package dev.idempotent.spring.manual;

import dev.idempotent.Idempotent;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Refunds {
  private final JdbcClient jdbc;

  Refunds(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @Idempotent(name = "approve-refund", key = "#refundId", durable = true)
  @Transactional
  public void approve(long refundId) {
    jdbc.sql("insert into payout values (?)").param(refundId).update();
  }
}
