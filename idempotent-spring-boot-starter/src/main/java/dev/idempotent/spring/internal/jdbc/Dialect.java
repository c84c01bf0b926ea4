package dev.idempotent.spring.internal.jdbc;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Locale;
import java.util.Set;
import org.springframework.core.io.ClassPathResource;

/** All that differs between databases. */
enum Dialect {
  // A failed statement would spoil the transaction, so a conflict must not be an error.
  POSTGRESQL(
      "CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000 AS BIGINT)",
      "INSERT INTO %s ON CONFLICT (id) DO NOTHING",
      "",
      " ORDER BY expires_at",
      " LIMIT ?"),
  // Under REPEATABLE READ, only a locking read sees a row that is newer than the transaction.
  MYSQL(
      "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)",
      "INSERT IGNORE INTO %s",
      " LOCK IN SHARE MODE",
      " ORDER BY expires_at",
      " LIMIT ?"),
  // Given an order, it locks every expired row before it applies the limit.
  H2(
      "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS BIGINT)",
      "INSERT INTO %s",
      "",
      "",
      " FETCH FIRST ? ROWS ONLY");

  /** PostgreSQL's statement and lock time-outs, MariaDB's time-out, H2's concurrent update. */
  private static final Set<String> CONTENTION_STATES = Set.of("57014", "55P03", "70100", "90131");

  /** MySQL's lock time-out, and MariaDB's row that changed since the snapshot. */
  private static final Set<Integer> CONTENTION_CODES = Set.of(1205, 1020);

  /** Not the empty string, which H2 takes for null when it imitates Oracle. */
  static final String BEFORE_ALL_IDS = " ";

  /** The database's clock in milliseconds since 1970, whatever the session's time zone. */
  final String now;

  final String insertIfAbsent;
  final String latestRead;

  /** Keeps the planner on the index of expiries. */
  final String sweepOrder;

  /** H2 knows no LIMIT when it imitates Oracle or SQL Server. */
  final String limit;

  Dialect(String now, String insertIfAbsent, String latestRead, String sweepOrder, String limit) {
    this.limit = limit;
    this.now = now;
    this.insertIfAbsent = insertIfAbsent;
    this.latestRead = latestRead;
    this.sweepOrder = sweepOrder;
  }

  static Dialect of(String product) {
    return switch (product) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MySQL", "MariaDB" -> MYSQL;
      case "H2" -> H2;
      default ->
          throw new IllegalStateException(
              "durable and idempotent.store=jdbc need PostgreSQL, MySQL, MariaDB or H2, but the database is "
                  + product);
    };
  }

  /** Returns this database's variant of a schema file: {@code schema} or {@code resumable}. */
  ClassPathResource file(String name) {
    return new ClassPathResource(
        "dev/idempotent/jdbc/" + name + "-" + name().toLowerCase(Locale.ROOT) + ".sql",
        Dialect.class.getClassLoader());
  }

  /** Returns whether a statement lost to another transaction: a time-out, deadlock or conflict. */
  static boolean isContention(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return failure instanceof SQLTimeoutException
        || state.startsWith("40")
        || CONTENTION_STATES.contains(state)
        || CONTENTION_CODES.contains(failure.getErrorCode());
  }

  static boolean isDuplicateKey(SQLException failure) {
    return "23505".equals(failure.getSQLState());
  }

  /** Returns whether PostgreSQL has given the transaction up because of an earlier error. */
  static boolean isAborted(SQLException failure) {
    return "25P02".equals(failure.getSQLState());
  }
}
