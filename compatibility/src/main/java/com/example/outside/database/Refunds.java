package com.example.outside.database;

import dev.idempotent.Idempotent;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Refunds {
  private final JdbcTemplate jdbc;

  Refunds(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Transactional
  @Idempotent(name = "refund", key = "#id", durable = true)
  public void pay(String id) {
    jdbc.update("INSERT INTO refund VALUES (?)", id);
  }
}
