package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.store.State.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.internal.policy.IdempotentProperties.InitializeSchema;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Only the database's clock counts, however a node's clock or time zone differs from it. */
@Tag("server")
class ClockTest {

  private static final Row ROW = Row.inStore("key");

  /** H2 runs in the node's own JVM, so it has no other clock. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void theDatabasesClockDecidesExpiryWhenTheNodesIsThreeMinutesOff(Engine engine)
      throws SQLException {
    try (Connection node = connect(engine)) {
      Table table = table(node);

      shiftClock(engine, node, -180);
      assertThat(take(table, node, Duration.ofMinutes(2))).isTrue();
      assertThat(take(table, node, Duration.ofMinutes(2))).isFalse();
      assertThat(table.deleteExpired(node, 10)).isZero();

      shiftClock(engine, node, 0);
      assertThat(take(table, node, Duration.ofMinutes(2))).isTrue();

      shiftClock(engine, node, 180);
      assertThat(table.find(node, ROW)).isEmpty();
      assertThat(table.deleteExpired(node, 10)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theSessionsTimeZoneDoesNotMatter(Engine engine) throws SQLException {
    try (Connection node = connect(engine)) {
      Table table = table(node);
      take(table, node, Duration.ofMinutes(2));

      for (String zone : new String[] {"'+08:00'", "'-08:00'"}) {
        execute(node, (engine == Engine.MARIADB ? "SET time_zone = " : "SET TIME ZONE ") + zone);
        assertThat(take(table, node, Duration.ofMinutes(2))).isFalse();
      }
    }
  }

  private static Connection connect(Engine engine) throws SQLException {
    Engine.Db db = engine.newDatabase();
    return DriverManager.getConnection(db.url(), db.user(), "");
  }

  private static Table table(Connection node) throws SQLException {
    Dialect dialect = Dialect.of(node.getMetaData().getDatabaseProductName());
    Table table = new Table(dialect, Duration.ofSeconds(20));
    new Schema(Table.NAME, "schema", table::probe).require(node, dialect, InitializeSchema.ALWAYS);
    return table;
  }

  private static boolean take(Table table, Connection node, Duration ttl) throws SQLException {
    return table.take(node, ROW, 1, RUNNING, ttl, Table.NO_RECEIPT).isEmpty();
  }

  private static void shiftClock(Engine engine, Connection node, int seconds) throws SQLException {
    long now = System.currentTimeMillis() / 1000 + seconds;
    if (engine == Engine.MARIADB) {
      execute(node, "SET timestamp = " + now);
    } else {
      execute(node, "SET search_path = public, pg_catalog");
      execute(
          node,
          "CREATE OR REPLACE FUNCTION public.statement_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT to_timestamp(%d)'"
              .formatted(now));
    }
  }

  private static void execute(Connection node, String sql) throws SQLException {
    try (Statement statement = node.createStatement()) {
      statement.execute(sql);
    }
  }
}
