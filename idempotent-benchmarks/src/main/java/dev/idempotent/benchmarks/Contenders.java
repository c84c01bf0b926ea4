package dev.idempotent.benchmarks;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.faults.HandWritten;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The same empty work behind each guard. */
@RestController
class Contenders {

  private final JdbcTemplate jdbc;

  Contenders(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  record Order(String no) {}

  public record Receipt(String no, long cents) {}

  @Idempotent(key = "#order.no")
  public void ours(Order order) {}

  @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
  public Receipt replayed(Order order) {
    return new Receipt(order.no, 4200);
  }

  @Idempotent
  public void fingerprinted(Order order, List<Receipt> lines) {}

  @HandWritten(key = "#order.no")
  public void handWritten(Order order) {}

  @com.pig4cloud.plugin.idempotent.annotation.Idempotent(key = "#order.no", expireTime = 300)
  public void pig4cloud(Order order) {}

  @Transactional
  public void transaction(Order order) {
    jdbc.update("insert into orders values (?)", order.no);
  }

  @Transactional
  public void withRow(Order order) {
    jdbc.update(
        "insert into idempotent_key (format_version, state, owner_token, receipt, written_at, expires_at, id, key_text) values (1, 'D', 1, '', 0, 9e12, ?, ?) on conflict do nothing",
        order.no,
        order.no);
    transaction(order);
  }

  @Transactional
  @Idempotent(name = "order", key = "#order.no", durable = true)
  public void durable(Order order) {
    transaction(order);
  }

  @PostMapping("/unguarded")
  public Order unguardedHandler(@RequestBody Order order) {
    return order;
  }

  @PostMapping("/guarded")
  @Idempotent(key = "#order.no")
  public Order guardedHandler(@RequestBody Order order) {
    return order;
  }
}
