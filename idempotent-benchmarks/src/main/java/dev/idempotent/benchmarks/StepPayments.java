package dev.idempotent.benchmarks;

import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.OnDuplicate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A payment of two transactions, with a provider between them that answers at once. */
class StepPayments {
  static final String TABLE =
      "create table payments (no text primary key, charge text); create table steps (no text, ordinal int, result text, primary key (no, ordinal))";
  private static final String RECORD = "insert into steps values (?, ?, ?)";
  static final String OPEN = "insert into payments (no) values (?)";
  static final String CLOSE = "update payments set charge = ? where no = ?";

  private final JdbcTemplate jdbc;
  private final TransactionTemplate transactions;

  StepPayments(JdbcTemplate jdbc, TransactionTemplate transactions) {
    this.jdbc = jdbc;
    this.transactions = transactions;
  }

  public Contenders.Receipt bare(Contenders.Order order) {
    transactions.executeWithoutResult(status -> open(order.no()));
    return transactions.execute(status -> close(order.no(), charge(order.no())));
  }

  /** The floor: one plain insert for each step, and no record of the operation or its answer. */
  public Contenders.Receipt recordedByHand(Contenders.Order order) {
    String no = order.no();
    transactions.executeWithoutResult(status -> jdbc.update(RECORD, no, 0, open(no)));
    String charge = charge(no);
    jdbc.update(RECORD, no, 1, charge);
    return transactions.execute(
        status -> {
          jdbc.update(RECORD, no, 2, charge);
          return close(no, charge);
        });
  }

  @Idempotent(name = "pay", key = "#order.no", resumable = true, onDuplicate = OnDuplicate.REPLAY)
  public Contenders.Receipt resumable(Contenders.Order order) {
    IdempotentCall call = IdempotentCall.current();
    String no = call.step("open", String.class, () -> open(order.no()));
    String charge = call.remoteStep("charge", String.class, StepPayments::charge);
    return call.step("close", Contenders.Receipt.class, () -> close(no, charge));
  }

  static String charge(String key) {
    return "ch_" + key;
  }

  private String open(String no) {
    jdbc.update(OPEN, no);
    return no;
  }

  private Contenders.Receipt close(String no, String charge) {
    jdbc.update(CLOSE, charge, no);
    return new Contenders.Receipt(no, 4200);
  }
}
