package dev.idempotent.sample.demo;

import java.util.Objects;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/demo")
class DemoControls {
  record Run(String userId, long productId) {}

  record Lost(long keys) {}

  private final JdbcClient jdbc;
  private final DemoStore store;

  DemoControls(JdbcClient jdbc, DemoStore store) {
    this.jdbc = jdbc;
    this.store = store;
  }

  /** A customer and a product of its own for each run, so that runs cannot disturb each other. */
  @PostMapping("/runs")
  Run newRun() {
    String userId = "user-" + UUID.randomUUID().toString().substring(0, 8);
    jdbc.sql("insert into wallets (user_id, balance) values (?, 10000)").param(userId).update();
    var productId = new GeneratedKeyHolder();
    jdbc.sql("insert into products (name, price, stock) values ('Teapot', 1900, 20)")
        .update(productId, "id");
    return new Run(userId, Objects.requireNonNull(productId.getKey()).longValue());
  }

  @DeleteMapping("/refund-keys/{refundId}")
  Lost loseRefundKey(@PathVariable String refundId) {
    return new Lost(store.lose("approve-refund:" + refundId) ? 1 : 0);
  }
}
