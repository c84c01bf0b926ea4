package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.spring.internal.jdbc.OperationRow.Stage;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;

/**
 * The statements on the tables of resumable operations, each in whatever transaction its connection
 * is in. One index serves recovery and the sweep: {@code due_at} is when a row next needs either.
 */
final class OperationTables {
  private static final int FORMAT_VERSION = 1;
  private static final byte[] NONE = {};
  private static final String OPERATION =
      "id, format_version, key_text, name, state, request, receipt, failures, started_at, due_at, expires_at";
  private static final String STEP = "operation_id, ordinal, name, type_shape, result";

  private static final String INSERT_STEP =
      "INSERT INTO idempotent_step (" + STEP + ") VALUES (?, ?, ?, ?, ?)";

  /** Applications that share the tables are told apart by their keys' prefix. */
  private static final String OWN = "state = 'U' AND name = ? AND LEFT(key_text, ?) = ?";

  private final Table statements;
  private final String now;
  private final String select;
  private final String insert;
  private final String insertBoth;
  private final String finish;

  OperationTables(Table statements) {
    this.statements = statements;
    this.now = statements.dialect.now;
    this.select =
        "SELECT key_text, name, format_version, state, request, receipt, failures, %s - started_at, due_at, due_at - %s FROM idempotent_operation WHERE "
            .formatted(now, now);
    this.insert =
        "INSERT INTO idempotent_operation (%s) VALUES (?, %s, ?, ?, 'U', ?, ?, 0, %s, %s + ?, 0)"
            .formatted(OPERATION, FORMAT_VERSION, now, now);
    this.insertBoth = "WITH opened AS (" + insert + ") " + INSERT_STEP;
    this.finish =
        "UPDATE idempotent_operation SET state = ?, receipt = ?, due_at = %s + ?, expires_at = %s + ? WHERE id = ? AND state <> 'A' AND NOT EXISTS (SELECT 1 FROM idempotent_step WHERE operation_id = ? AND ordinal = ?)"
            .formatted(now, now);
  }

  Schema schema() {
    return new Schema(
        "idempotent_operation or idempotent_step",
        "resumable",
        connection -> {
          query(
              connection,
              (row, i) -> i,
              "SELECT " + OPERATION + " FROM idempotent_operation WHERE 1 = 0");
          return query(
              connection, (row, i) -> i, "SELECT " + STEP + " FROM idempotent_step WHERE 1 = 0");
        });
  }

  /** Sweeps the row first if it is due, so that an expired one is never returned. */
  Optional<OperationRow> find(Connection connection, Row row) throws SQLException {
    List<Map.Entry<OperationRow, Long>> found =
        query(
            connection,
            (each, i) -> Map.entry(operation(each, i), each.getLong(10)),
            select + "id = ?",
            row.id());
    if (found.isEmpty()) {
      return Optional.empty();
    }
    OperationRow operation = found.get(0).getKey();
    return (operation.stage() == Stage.FINISHED || operation.stage() == Stage.ANSWERED)
            && found.get(0).getValue() <= 0
            && sweep(connection, row.id())
        ? find(connection, row)
        : Optional.of(operation);
  }

  List<Step> steps(Connection connection, Row row) throws SQLException {
    return query(
        connection,
        (step, i) -> new Step(step.getString(1), step.getString(2), step.getBytes(3)),
        "SELECT name, type_shape, result FROM idempotent_step WHERE operation_id = ? ORDER BY ordinal",
        row.id());
  }

  /** Fails if the operation is on record already. */
  boolean insert(Connection connection, Row row, String name, byte[] request, Duration dueIn)
      throws SQLException {
    return update(connection, insert, row.id(), row.key(), name, request, NONE, dueIn.toMillis());
  }

  /** Inserts an operation and its first step, on PostgreSQL with one statement. */
  boolean insertWith(
      Connection connection, Row row, String name, byte[] request, Duration dueIn, Step first)
      throws SQLException {
    if (statements.dialect != Dialect.POSTGRESQL) {
      return insert(connection, row, name, request, dueIn) && insert(connection, row, 0, first);
    }
    return update(
        connection,
        insertBoth,
        row.id(),
        row.key(),
        name,
        request,
        NONE,
        dueIn.toMillis(),
        row.id(),
        0,
        first.name(),
        first.shape(),
        first.result());
  }

  /** Fails if another step has this place, or the operation is not on record. */
  boolean insert(Connection connection, Row row, int ordinal, Step step) throws SQLException {
    return update(
        connection, INSERT_STEP, row.id(), ordinal, step.name(), step.shape(), step.result());
  }

  boolean reopen(Connection connection, Row row, Duration dueIn) throws SQLException {
    return update(
        connection,
        "UPDATE idempotent_operation SET state = 'U', due_at = "
            + now
            + " + ? WHERE id = ? AND state <> 'A'",
        dueIn.toMillis(),
        row.id());
  }

  /** Does nothing if it has an answer, or more steps than the caller knows of. */
  boolean finish(
      Connection connection,
      Row row,
      int steps,
      byte @Nullable [] receipt,
      Duration resultLife,
      Duration life)
      throws SQLException {
    return update(
        connection,
        finish,
        receipt == null ? "F" : "A",
        receipt == null ? NONE : receipt,
        resultLife.toMillis(),
        life.toMillis(),
        row.id(),
        row.id(),
        steps);
  }

  /** Returns unfinished operations whose recovery is due, those that have waited longest first. */
  List<OperationRow> due(Connection connection, String name, String prefix, int limit)
      throws SQLException {
    return query(
        connection,
        OperationTables::operation,
        select
            + OWN
            + " AND due_at <= "
            + now
            + " AND format_version = "
            + FORMAT_VERSION
            + " ORDER BY due_at"
            + statements.dialect.limit,
        name,
        length(prefix),
        prefix,
        limit);
  }

  /** Puts its next recovery off, unless another instance has just done so. */
  boolean postpone(Connection connection, OperationRow due, Duration pause) throws SQLException {
    return update(
        connection,
        "UPDATE idempotent_operation SET due_at = "
            + now
            + " + ? WHERE id = ? AND state = 'U' AND due_at = ?",
        pause.toMillis(),
        Row.operation(due.key()).id(),
        due.dueAt());
  }

  boolean countFailure(Connection connection, Row row, Duration pause) throws SQLException {
    return update(
        connection,
        "UPDATE idempotent_operation SET failures = failures + 1, due_at = "
            + now
            + " + ? WHERE id = ? AND state = 'U'",
        pause.toMillis(),
        row.id());
  }

  Operations.Unfinished unfinished(Connection connection, String name, String prefix)
      throws SQLException {
    return query(
            connection,
            (row, i) ->
                new Operations.Unfinished(row.getLong(1), Duration.ofMillis(row.getLong(2))),
            "SELECT COUNT(*), " + now + " - MIN(started_at) FROM idempotent_operation WHERE " + OWN,
            name,
            length(prefix),
            prefix)
        .get(0);
  }

  /** Returns unfinished operations in the order of the index, from just after the one given. */
  List<OperationRow> unfinishedAfter(Connection connection, long dueAt, String id, int limit)
      throws SQLException {
    return query(
        connection,
        OperationTables::operation,
        select
            + "state = 'U' AND due_at >= ? AND (due_at > ? OR id > ?) ORDER BY due_at, id"
            + statements.dialect.limit,
        dueAt,
        dueAt,
        id.isEmpty() ? Dialect.BEFORE_ALL_IDS : id,
        limit);
  }

  private int length(String text) {
    return statements.dialect == Dialect.H2 ? text.length() : text.codePointCount(0, text.length());
  }

  boolean delete(Connection connection, Row row) throws SQLException {
    return update(connection, "DELETE FROM idempotent_operation WHERE id = ?", row.id());
  }

  /** Sweeps finished operations whose time has come, and returns how many it found. */
  int sweep(Connection connection, int limit) throws SQLException {
    int count = 0;
    for (String state : List.of("A", "F")) {
      for (String id :
          query(
              connection,
              (row, i) -> row.getString(1),
              "SELECT id FROM idempotent_operation WHERE state = '"
                  + state
                  + "' AND due_at <= "
                  + now
                  + statements.dialect.sweepOrder.replace("expires_at", "due_at")
                  + statements.dialect.limit
                  + " FOR UPDATE SKIP LOCKED",
              limit - count)) {
        sweep(connection, id);
        count++;
      }
    }
    return count;
  }

  private boolean sweep(Connection connection, String id) throws SQLException {
    return update(
            connection,
            "DELETE FROM idempotent_operation WHERE id = ? AND state <> 'U' AND expires_at <= "
                + now,
            id)
        || erase(connection, id);
  }

  /** Drops a finished operation's results. The steps' rows stay, so that none can run again. */
  boolean erase(Connection connection, String id) throws SQLException {
    boolean finished =
        update(
            connection,
            "UPDATE idempotent_operation SET state = 'A', receipt = request, due_at = expires_at WHERE id = ? AND state <> 'U'",
            id);
    if (finished) {
      update(connection, "UPDATE idempotent_step SET result = ? WHERE operation_id = ?", NONE, id);
    }
    return finished;
  }

  private static OperationRow operation(ResultSet row, int number) throws SQLException {
    Stage stage =
        switch (row.getInt(3) == FORMAT_VERSION ? row.getString(4) : "") {
          case "U" -> Stage.UNFINISHED;
          case "F" -> Stage.FINISHED;
          case "A" -> Stage.ANSWERED;
          default -> Stage.OTHER_FORMAT;
        };
    return new OperationRow(
        row.getString(1),
        row.getString(2),
        stage,
        row.getBytes(5),
        row.getBytes(6),
        row.getInt(7),
        Duration.ofMillis(row.getLong(8)),
        row.getLong(9));
  }

  private <T> List<T> query(
      Connection connection, RowMapper<T> mapper, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement query = statements.prepare(connection, sql, values);
        ResultSet rows = query.executeQuery()) {
      return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
    }
  }

  private boolean update(Connection connection, String sql, Object... values) throws SQLException {
    return statements.update(connection, sql, values) > 0;
  }
}
