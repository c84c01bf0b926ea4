package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Listing;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** The statements on the table, each in whatever transaction its connection is in. */
final class Table {

  static final String NAME = "idempotent_key";
  static final byte[] NO_RECEIPT = {};

  /** Stands for a row that is there but cannot be read yet. */
  static final Entry IN_PROGRESS = new Entry(State.RUNNING, 0, Duration.ZERO, NO_RECEIPT);

  static final int FORMAT_VERSION = 1;
  private static final int MAX_ROUNDS = 20;
  private static final int PAGE = 1_000;
  static final String COLUMNS =
      "format_version, state, owner_token, receipt, written_at, expires_at, id, key_text";

  final Dialect dialect;
  private final int timeoutSeconds;
  private final String insert;
  private final String select;
  private final String takeOver;
  private final String rewrite;
  private final String overwrite;
  private final String selectPage;
  private final String delete;
  private final String deleteOwn;
  private final String selectExpired;
  private final String deleteExpired;

  Table(Dialect dialect, Duration timeout) {
    this.dialect = dialect;
    this.timeoutSeconds = wholeSeconds(timeout);
    String now = dialect.now;
    // Written as subtractions, so that the planner uses the primary key, never the expiry index.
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
    overwrite =
        "UPDATE %s SET state = 'D', receipt = ?, expires_at = GREATEST(expires_at, %s + ?)%s AND format_version = %s"
            .formatted(NAME, now, own, FORMAT_VERSION);
    // No index knows the state, so a condition on it could make one query read the whole table.
    selectPage =
        "SELECT format_version, state, owner_token, id, %s - written_at, expires_at - %s, key_text FROM %s WHERE id > ? ORDER BY id%s"
            .formatted(now, now, NAME, dialect.limit);
    delete = "DELETE FROM " + NAME + live;
    deleteOwn = "DELETE FROM " + NAME + own;
    selectExpired =
        "SELECT id FROM %s WHERE expires_at <= %s%s%s FOR UPDATE SKIP LOCKED"
            .formatted(NAME, now, dialect.sweepOrder, dialect.limit);
    deleteExpired = "DELETE FROM " + NAME + expired;
  }

  /** Rounds a time-out up to the whole seconds that JDBC takes, a day at most. */
  static int wholeSeconds(Duration timeout) {
    return (int) Math.min(timeout.plusMillis(999).toSeconds(), 86_400);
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
      if (insert(connection, row, owner, state, ttl, receipt)) {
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

  /** Writes the row unless one is there, be it live or expired. */
  boolean insert(
      Connection connection, Row row, long owner, State state, Duration ttl, byte[] receipt)
      throws SQLException {
    return write(
        connection, insert, code(state), owner, receipt, ttl.toMillis(), row.id(), row.key());
  }

  Optional<Entry> find(Connection connection, Row row) throws SQLException {
    return read(connection, select, row);
  }

  /** Like {@link #find}, for a row that was committed together with one that was just met. */
  Optional<Entry> findBeside(Connection connection, Row row, Row met) throws SQLException {
    // A locking read may lock a gap, so it is made only if the snapshot is too old for both rows.
    boolean tooOld = !dialect.latestRead.isEmpty() && find(connection, met).isEmpty();
    return read(connection, tooOld ? select + dialect.latestRead : select, row);
  }

  /** See {@link IdempotencyStore#findNotDone}. {@code kind} is how the rows' ids start. */
  KeyPage findNotDone(Connection connection, String kind, String prefix, @Nullable String cursor)
      throws SQLException {
    if (cursor != null && !cursor.matches("[!-~]{1,45}")) {
      throw Listing.badCursor();
    }
    Map<String, Entry> found = new LinkedHashMap<>();
    String id = cursor == null ? Dialect.BEFORE_ALL_IDS : cursor;
    int count = 0;
    try (PreparedStatement query = prepare(connection, selectPage, id, PAGE);
        ResultSet rows = query.executeQuery()) {
      for (; rows.next(); count++) {
        id = rows.getString(4);
        Entry entry = entry(rows, NO_RECEIPT);
        if (entry.state() != State.DONE
            && id.startsWith(kind)
            && rows.getLong(6) > 0
            && rows.getString(7).startsWith(prefix)) {
          found.put(rows.getString(7), entry);
        }
      }
    }
    return new KeyPage(found, count == PAGE ? id : null);
  }

  /**
   * Marks done a live row that its owner has in the state {@code from}, for at least {@code ttl}.
   */
  boolean overwrite(
      Connection connection, Row row, long owner, State from, Duration ttl, byte[] receipt)
      throws SQLException {
    return write(connection, overwrite, receipt, ttl.toMillis(), row.id(), owner, code(from));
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
      return found.next() ? Optional.of(entry(found, found.getBytes(4))) : Optional.empty();
    }
  }

  static Entry entry(ResultSet found, byte[] receipt) throws SQLException {
    if (found.getInt(1) != FORMAT_VERSION) {
      // A later release wrote this row. Reading it as unknown keeps the method from running again.
      return new Entry(State.UNKNOWN, 0, Duration.ZERO, NO_RECEIPT);
    }
    State state =
        switch (found.getString(2)) {
          case "R" -> State.RUNNING;
          case "D" -> State.DONE;
          default -> State.UNKNOWN;
        };
    long silence = state == State.RUNNING ? Math.max(0, found.getLong(5)) : 0;
    return new Entry(state, found.getLong(3), Duration.ofMillis(silence), receipt);
  }

  static String code(State state) {
    return state.name().substring(0, 1);
  }

  private boolean write(Connection connection, String sql, Object... values) throws SQLException {
    return updateUnlessTaken(connection, sql, values) > 0;
  }

  /** Like {@link #update}, but returns 0 where H2 refuses a key that is there already. */
  int updateUnlessTaken(Connection connection, String sql, Object... values) throws SQLException {
    try {
      return update(connection, sql, values);
    } catch (SQLException failure) {
      if (dialect == Dialect.H2 && Dialect.isDuplicateKey(failure)) {
        return 0;
      }
      throw failure;
    }
  }

  /** Runs a statement, and returns how many rows it has changed. */
  int update(Connection connection, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql, values)) {
      return statement.executeUpdate();
    }
  }

  PreparedStatement prepare(Connection connection, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      // H2 would keep the time-out for the application's statements; its lock time-out serves.
      if (dialect != Dialect.H2) {
        statement.setQueryTimeout(timeoutSeconds);
      }
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement;
    } catch (SQLException | RuntimeException failure) {
      JdbcUtils.closeStatement(statement);
      throw failure;
    }
  }
}
