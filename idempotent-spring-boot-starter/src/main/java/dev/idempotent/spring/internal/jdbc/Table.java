package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.Optional;

/** The statements on the table, each in whatever transaction its connection is in. */
final class Table {

  static final String NAME = "idempotent_key";
  static final byte[] NO_RECEIPT = {};

  private static final int FORMAT_VERSION = 1;
  private static final int MAX_ROUNDS = 20;
  private static final String COLUMNS =
      "format_version, state, owner_token, receipt, written_at, expires_at, id, key_text";

  final Dialect dialect;
  private final int timeoutSeconds;
  private final String insert;
  private final String select;
  private final String takeOver;
  private final String rewrite;
  private final String delete;
  private final String deleteOwn;
  private final String selectExpired;
  private final String deleteExpired;

  Table(Dialect dialect, Duration timeout) {
    this.dialect = dialect;
    this.timeoutSeconds = (int) Math.min(timeout.plusMillis(999).toSeconds(), 86_400);
    String now = dialect.now;
    // As differences, so that stale statistics cannot lure a planner onto the index of expiries.
    String live = " WHERE id = ? AND expires_at - " + now + " > 0";
    String expired = " WHERE id = ? AND expires_at - " + now + " <= 0";
    String own = live + " AND owner_token = ? AND state = ?";
    String update =
        "UPDATE %s SET format_version = %s, state = ?, owner_token = ?, receipt = ?, written_at = %s, expires_at = %s + ?"
            .formatted(NAME, FORMAT_VERSION, now, now);
    insert =
        dialect.insertIfAbsent.formatted(
            "%s (%s) VALUES (%s, ?, ?, ?, %s, %s + ?, ?, ?)"
                .formatted(NAME, COLUMNS, FORMAT_VERSION, now, now));
    select =
        "SELECT format_version, state, owner_token, receipt, %s - written_at FROM %s%s"
            .formatted(now, NAME, live);
    takeOver = update + expired;
    rewrite = update + own;
    delete = "DELETE FROM " + NAME + live;
    deleteOwn = "DELETE FROM " + NAME + own;
    selectExpired =
        "SELECT id FROM %s WHERE expires_at <= %s%s LIMIT ? FOR UPDATE SKIP LOCKED"
            .formatted(NAME, now, dialect.sweepOrder);
    deleteExpired = "DELETE FROM " + NAME + expired;
  }

  /** Fails unless the table is there with all its columns. */
  boolean probe(Connection connection) throws SQLException {
    try (PreparedStatement query =
        prepare(connection, "SELECT " + COLUMNS + " FROM " + NAME + " WHERE 1 = 0")) {
      return query.execute();
    }
  }

  /**
   * Writes the row unless a live one is there, and else returns that one. It waits, up to the
   * time-out, for a transaction that has written the row and not yet ended.
   */
  Optional<Entry> take(
      Connection connection, Row row, long owner, State state, Duration ttl, byte[] receipt)
      throws SQLException {
    long millis = ttl.toMillis();
    // Inserting comes first, since on MySQL a locking read of an absent row would lock a gap.
    for (int round = 0; round < MAX_ROUNDS; round++) {
      if (write(connection, insert, code(state), owner, receipt, millis, row.id(), row.key())) {
        return Optional.empty();
      }
      Optional<Entry> holder = read(connection, select + dialect.latestRead, row);
      if (holder.isPresent()
          || write(connection, takeOver, code(state), owner, receipt, millis, row.id())) {
        return holder;
      }
    }
    throw new SQLTransactionRollbackException(
        "Other transactions keep changing the row of " + row.key(), "40001");
  }

  Optional<Entry> find(Connection connection, Row row) throws SQLException {
    return read(connection, select, row);
  }

  /** Changes a live row that its owner has in the state {@code from}. */
  boolean rewrite(
      Connection connection,
      Row row,
      long owner,
      State from,
      State to,
      Duration ttl,
      byte[] receipt)
      throws SQLException {
    return write(
        connection, rewrite, code(to), owner, receipt, ttl.toMillis(), row.id(), owner, code(from));
  }

  /** Deletes a live row that its owner has in this state. */
  boolean delete(Connection connection, Row row, long owner, State state) throws SQLException {
    return write(connection, deleteOwn, row.id(), owner, code(state));
  }

  /** Deletes a live row, whoever owns it. */
  boolean delete(Connection connection, Row row) throws SQLException {
    return write(connection, delete, row.id());
  }

  /** Deletes expired rows that nobody has locked, and returns how many. */
  int deleteExpired(Connection connection, int limit) throws SQLException {
    int count = 0;
    // One by one: for a list of ids MySQL may scan the table, and wait for every locked row.
    try (PreparedStatement query = prepare(connection, selectExpired, limit);
        ResultSet ids = query.executeQuery();
        PreparedStatement deletion = prepare(connection, deleteExpired)) {
      for (; ids.next(); count++) {
        deletion.setString(1, ids.getString(1));
        deletion.addBatch();
      }
      deletion.executeBatch();
    }
    return count;
  }

  private Optional<Entry> read(Connection connection, String sql, Row row) throws SQLException {
    try (PreparedStatement query = prepare(connection, sql, row.id());
        ResultSet found = query.executeQuery()) {
      return found.next() ? Optional.of(entry(found)) : Optional.empty();
    }
  }

  private static Entry entry(ResultSet found) throws SQLException {
    if (found.getInt(1) != FORMAT_VERSION) {
      // A later release's row: in doubt, nothing runs twice.
      return new Entry(State.UNKNOWN, 0, Duration.ZERO, NO_RECEIPT);
    }
    State state =
        switch (found.getString(2)) {
          case "R" -> State.RUNNING;
          case "D" -> State.DONE;
          default -> State.UNKNOWN;
        };
    long silence = state == State.RUNNING ? Math.max(0, found.getLong(5)) : 0;
    return new Entry(state, found.getLong(3), Duration.ofMillis(silence), found.getBytes(4));
  }

  private static String code(State state) {
    return state.name().substring(0, 1);
  }

  private boolean write(Connection connection, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql, values)) {
      return statement.executeUpdate() > 0;
    } catch (SQLException failure) {
      if (dialect == Dialect.H2 && Dialect.isDuplicateKey(failure)) {
        return false;
      }
      throw failure;
    }
  }

  PreparedStatement prepare(Connection connection, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    // H2 would keep the time-out for the application's statements, and has a lock time-out anyway.
    if (dialect != Dialect.H2) {
      statement.setQueryTimeout(timeoutSeconds);
    }
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
