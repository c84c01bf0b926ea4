package dev.idempotent.sample.demo;

import dev.idempotent.sample.card.Provider;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lets the page break a customer's card payment, and look at both sides' books. */
@RestController
@RequestMapping("/demo/cards/{userId}")
class CardControls {
  record Row(long amount, String status) {}

  record Books(List<Row> payments, List<Provider.Line> ledger, List<CardBreaks.Work> work) {}

  private final CardBreaks breaks;
  private final Provider provider;
  private final JdbcClient jdbc;

  CardControls(CardBreaks breaks, Provider provider, JdbcClient jdbc) {
    this.breaks = breaks;
    this.provider = provider;
    this.jdbc = jdbc;
  }

  @PostMapping("/breaks/{point}")
  Books breakOnce(@PathVariable String userId, @PathVariable CardBreaks.Point point) {
    breaks.arm(userId, point);
    return books(userId);
  }

  @GetMapping
  Books books(@PathVariable String userId) {
    List<Row> payments =
        jdbc.sql("select amount, status from card_payments where user_id = ? order by id")
            .param(userId)
            .query(Row.class)
            .list();
    return new Books(payments, provider.ledgerOf(userId), breaks.workOf(userId));
  }
}
