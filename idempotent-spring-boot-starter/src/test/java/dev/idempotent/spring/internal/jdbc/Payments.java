package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Each method writes one payment, in a table with no unique index, then does as it is told. */
class Payments {

  static final String TABLE = "CREATE TABLE payment (ref VARCHAR(80))";
  static final Step NOTHING = new Step(() -> "paid");

  private final JdbcTemplate sql;

  Payments(JdbcTemplate sql) {
    this.sql = sql;
  }

  @Idempotent(
      name = "pay",
      key = "#ref",
      durable = true,
      keepOn = TimeoutException.class,
      duplicateOn = DuplicateKeyException.class,
      releaseIf = "#result == 'declined'")
  @Transactional(rollbackFor = IOException.class)
  public String pay(String ref, Step then) throws Exception {
    return write(ref, then);
  }

  @Idempotent(name = "pay-alone", key = "#ref", durable = true)
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public String payAlone(String ref) throws Exception {
    return write(ref, NOTHING);
  }

  @Idempotent(name = "pay-nested", key = "#ref", durable = true)
  @Transactional(propagation = Propagation.NESTED)
  public String payNested(String ref, Step then) throws Exception {
    return write(ref, then);
  }

  @Idempotent(name = "pay", key = "#ref", durable = true)
  @Transactional(isolation = Isolation.SERIALIZABLE)
  public String paySerializably(String ref) throws Exception {
    return write(ref, NOTHING);
  }

  @Idempotent(name = "pay-for-years", key = "#ref", durable = true, ttl = 100_000_000)
  @Transactional
  public int payForYears(String ref) {
    return sql.update("INSERT INTO payment VALUES (?)", ref);
  }

  @Idempotent(name = "pay-replayed", key = "#ref", durable = true, onDuplicate = OnDuplicate.REPLAY)
  @Transactional
  public String payReplayed(String ref, int amount) throws Exception {
    return write(ref, new Step(() -> "receipt " + System.nanoTime() + " for " + amount));
  }

  @Idempotent(name = "pay-plainly", key = "#ref")
  @Transactional(rollbackFor = Exception.class)
  public String payPlainly(String ref, Step then) throws Exception {
    return write(ref, then);
  }

  private String write(String ref, Step then) throws Exception {
    sql.update("INSERT INTO payment VALUES (?)", ref);
    return then.action().call();
  }

  static int count(JdbcTemplate sql, String ref) {
    return sql.queryForObject("SELECT COUNT(*) FROM payment WHERE ref = ?", Integer.class, ref);
  }

  static Step throwing(Exception failure) {
    return new Step(
        () -> {
          throw failure;
        });
  }

  static Step doing(Runnable action) {
    return new Step(
        () -> {
          action.run();
          return "paid";
        });
  }

  record Step(Callable<String> action) {}
}
