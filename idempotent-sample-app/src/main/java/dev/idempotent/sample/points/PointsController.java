package dev.idempotent.sample.points;

import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Profile("rabbitmq")
class PointsController {
  record Points(String userId, long points) {}

  private final JdbcClient jdbc;

  PointsController(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @GetMapping("/api/points/{userId}")
  Points get(@PathVariable String userId) {
    String sum = "select coalesce(sum(points), 0) from points where user_id = ?";
    return new Points(userId, jdbc.sql(sum).param(userId).query(Long.class).single());
  }
}
