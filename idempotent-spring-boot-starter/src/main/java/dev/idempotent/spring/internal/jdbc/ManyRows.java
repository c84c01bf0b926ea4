package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements of {@link Table} for many rows of one owner, none with a receipt. They go through
 * the rows in the order of their ids, so that two batches cannot each wait for the other's.
 */
final class ManyRows {
  /** From 1,000 ids on, MariaDB turns a list into a join, which may scan the table. */
  private static final int PER_STATEMENT = 500;

  private final Table table;
  private final Dialect dialect;
  private final Connection connection;
  private final long owner;
  private final String byId;

  ManyRows(Table table, Connection connection, long owner) {
    this.table = table;
    this.dialect = table.dialect;
    this.connection = connection;
    this.owner = owner;
    // For a list of ids MySQL may scan the table, and wait for every locked row.
    this.byId = Table.NAME + (dialect == Dialect.MYSQL ? " FORCE INDEX (PRIMARY)" : "");
  }

  /** Like {@link Table#take}. Returns, by key, the rows that were there and are not the owner's. */
  Map<String, Entry> take(List<Row> rows, State state, Duration ttl) throws SQLException {
    Map<String, Entry> holders = new HashMap<>();
    for (List<Row> part : parts(rows)) {
      if (insert(part, state, ttl) == part.size()) {
        continue;
      }
      Map<String, Entry> live = read(part, dialect.latestRead);
      for (Row row : part) {
        Entry holder = live.get(row.id());
        // Its row has expired, or H2 has refused the whole statement.
        if (holder == null) {
          holder = table.take(connection, row, owner, state, ttl, Table.NO_RECEIPT).orElse(null);
        }
        if (holder != null && !isOwn(holder, state)) {
          holders.put(row.key(), holder);
        }
      }
    }
    return holders;
  }

  private int insert(List<Row> rows, State state, Duration ttl) throws SQLException {
    String into = "%s (%s) ".formatted(Table.NAME, Table.COLUMNS);
    String start = "%s, '%s', ".formatted(Table.FORMAT_VERSION, Table.code(state));
    if (dialect == Dialect.POSTGRESQL) {
      // With arrays the text is the same for any number of rows, so it is planned once.
      String select =
          "SELECT %s?, '', %s, %s + ?, * FROM unnest(?, ?)"
              .formatted(start, dialect.now, dialect.now);
      return write(
          dialect.insertIfAbsent.formatted(into + select),
          owner,
          ttl.toMillis(),
          connection.createArrayOf("text", ids(rows)),
          connection.createArrayOf("text", rows.stream().map(Row::key).toArray()));
    }
    String one =
        "(%s%s, X'', %s, %s + %s, ?, ?)"
            .formatted(start, owner, dialect.now, dialect.now, ttl.toMillis());
    return table.updateUnlessTaken(
        connection,
        dialect.insertIfAbsent.formatted(into + "VALUES " + times(rows, one)),
        rows.stream().flatMap(row -> Stream.of(row.id(), row.key())).toArray());
  }

  /** Like {@link Table#rewrite}. Returns whether it has changed every row. */
  boolean rewrite(List<Row> rows, State from, State to, Duration ttl) throws SQLException {
    String update =
        "UPDATE %s SET state = '%s', written_at = %s, expires_at = %s + ?"
            .formatted(byId, Table.code(to), dialect.now, dialect.now);
    int changed = 0;
    for (List<Row> part : parts(rows)) {
      changed +=
          write(
              update + own(part, from),
              Stream.concat(Stream.of(ttl.toMillis(), owner), Stream.of(ids(part))).toArray());
    }
    return changed == rows.size();
  }

  /** Deletes the live rows that the owner has in this state. */
  void delete(List<Row> rows, State state) throws SQLException {
    String delete = "DELETE " + (dialect == Dialect.MYSQL ? Table.NAME : "") + " FROM " + byId;
    for (List<Row> part : parts(rows)) {
      write(
          delete + own(part, state),
          Stream.concat(Stream.of(owner), Stream.of(ids(part))).toArray());
    }
  }

  /** Returns the live rows that the owner has in this state. */
  Set<Row> owned(List<Row> rows, State state) throws SQLException {
    Set<Row> owned = new HashSet<>();
    for (List<Row> part : parts(rows)) {
      Map<String, Entry> live = read(part, "");
      part.stream().filter(row -> isOwn(live.get(row.id()), state)).forEach(owned::add);
    }
    return owned;
  }

  private boolean isOwn(@Nullable Entry entry, State state) {
    return entry != null && entry.owner() == owner && entry.state() == state;
  }

  private Map<String, Entry> read(List<Row> rows, String lock) throws SQLException {
    String select =
        "SELECT format_version, state, owner_token, receipt, %s - written_at, id FROM %s WHERE %s%s"
            .formatted(dialect.now, byId, live(rows), lock);
    Map<String, Entry> entries = new HashMap<>();
    try (PreparedStatement query = table.prepare(connection, select, ids(rows));
        ResultSet found = query.executeQuery()) {
      while (found.next()) {
        entries.put(found.getString(6), Table.entry(found, found.getBytes(4)));
      }
    }
    return entries;
  }

  private String own(List<Row> rows, State state) {
    return " WHERE owner_token = ? AND state = '%s' AND %s"
        .formatted(Table.code(state), live(rows));
  }

  private String live(List<Row> rows) {
    return "id IN (%s) AND expires_at - %s > 0".formatted(times(rows, "?"), dialect.now);
  }

  private int write(String sql, Object... values) throws SQLException {
    return table.update(connection, sql, values);
  }

  private static String times(List<Row> rows, String text) {
    return String.join(", ", Collections.nCopies(rows.size(), text));
  }

  private static Object[] ids(List<Row> rows) {
    return rows.stream().map(Row::id).toArray();
  }

  private static List<List<Row>> parts(List<Row> rows) {
    List<Row> sorted = rows.stream().sorted(Comparator.comparing(Row::id)).toList();
    return IntStream.iterate(0, start -> start < sorted.size(), start -> start + PER_STATEMENT)
        .mapToObj(start -> sorted.subList(start, Math.min(start + PER_STATEMENT, sorted.size())))
        .toList();
  }
}
