package com.example.outside.database;

import dev.idempotent.DuplicateRequestException;
import org.springframework.boot.CommandLineRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

@Component
record RefundTwice(Refunds refunds, JdbcTemplate jdbc) implements CommandLineRunner {
  @Override
  public void run(String... args) {
    jdbc.execute("CREATE TABLE refund (id VARCHAR(10))");
    refunds.pay("1");
    try {
      refunds.pay("1");
    } catch (DuplicateRequestException expected) {
      // The count below tells.
    }
    System.out.println("refunds: " + jdbc.queryForList("SELECT id FROM refund", String.class));
  }
}
