package dev.idempotent.sample.card;

import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.stereotype.Service;

/** The shop's record of card payments. Each method runs in the transaction of its step. */
@Service
public class Payments {
  private final JdbcClient jdbc;

  Payments(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Payment open(NewPayment request) {
    var id = new GeneratedKeyHolder();
    jdbc.sql("insert into card_payments (user_id, amount, status) values (?, ?, 'OPEN')")
        .params(request.userId(), request.amount())
        .update(id, "id");
    return new Payment(
        Objects.requireNonNull(id.getKey()).longValue(), request.userId(), request.amount());
  }

  public Receipt close(Payment payment, Charge charge) {
    String status = charge.approved() ? "PAID" : "DECLINED";
    jdbc.sql("update card_payments set status = ?, charge_id = ? where id = ?")
        .params(status, charge.id(), payment.id())
        .update();
    return new Receipt(payment.id(), payment.amount(), status, charge.id());
  }
}
