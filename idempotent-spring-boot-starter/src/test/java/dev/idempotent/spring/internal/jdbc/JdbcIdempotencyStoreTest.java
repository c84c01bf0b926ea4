package dev.idempotent.spring.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.IdempotencyStoreContract;
import dev.idempotent.store.State;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;

class JdbcIdempotencyStoreTest {

  @Nested
  @Tag("server")
  class OnPostgresql extends Cases {
    OnPostgresql() {
      super(Engine.POSTGRESQL);
    }
  }

  @Nested
  @Tag("server")
  class OnMariadb extends Cases {
    OnMariadb() {
      super(Engine.MARIADB);
    }
  }

  @Nested
  class OnH2 extends Cases {
    OnH2() {
      super(Engine.H2);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {

    private static final Duration LONG = Duration.ofMinutes(10);

    private final HikariDataSource pool;
    private final Database database;
    private final IdempotencyStore store;
    private final JdbcTemplate sql;

    Cases(Engine engine) {
      pool = engine.newDatabase().pool();
      database = new Database(pool, false, Engine.properties());
      // It would take the expired rows that the tests count.
      database.sweeper.close();
      store = new JdbcIdempotencyStore(database);
      sql = new JdbcTemplate(pool);
    }

    @AfterAll
    void close() {
      database.close();
      pool.close();
    }

    @Nested
    class Contract extends IdempotencyStoreContract {
      @Override
      protected IdempotencyStore store() {
        return store;
      }
    }

    @Test
    void rowsOfFormatOneAreRead() {
      sql.update(
          "INSERT INTO idempotent_key (id, format_version, key_text, state, owner_token, written_at, expires_at, receipt)"
              + " VALUES ('s:1yUXWPkjAf5kRKXtsNNxDwdwYjTbmT1N1V-h-DBB2po', 1, 'idem:refund:7', 'D', -5, 1798232400000, 9999999999999, ?)",
          (Object) "kept".getBytes(StandardCharsets.US_ASCII));

      Entry entry = store.claim("idem:refund:7", 1, LONG).join().orElseThrow();

      assertThat(entry.state()).isEqualTo(State.DONE);
      assertThat(entry.owner()).isEqualTo(-5);
      assertThat(entry.result()).asString(StandardCharsets.US_ASCII).isEqualTo("kept");
      assertThat(Row.durable("idem:refund:7").id())
          .isEqualTo("d:1yUXWPkjAf5kRKXtsNNxDwdwYjTbmT1N1V-h-DBB2po");
    }

    @Test
    void aRowOfALaterFormatKeepsItsKeyAsUnknown() {
      store.claim("later", 1, LONG).join();
      sql.update("UPDATE idempotent_key SET format_version = 2 WHERE key_text = 'later'");

      assertThat(store.claim("later", 2, LONG).join().orElseThrow().state())
          .isEqualTo(State.UNKNOWN);
      assertThat(store.update(Change.release("later", 2)).join()).isFalse();
    }

    @Test
    void timesAreMillisecondsSince1970() {
      long before = System.currentTimeMillis();
      store.claim("timed", 1, LONG).join();

      assertThat(
              sql.queryForObject(
                  "SELECT expires_at FROM idempotent_key WHERE key_text = 'timed'", Long.class))
          .isBetween(
              before + LONG.toMillis() - 1, System.currentTimeMillis() + LONG.toMillis() + 1);
    }

    @Test
    void aSweepLocksOnlyItsOwnBatch() throws SQLException {
      insertExpired("batched", 100);

      try (Connection one = pool.getConnection();
          Connection other = pool.getConnection()) {
        one.setAutoCommit(false);
        other.setAutoCommit(false);

        assertThat(database.table.deleteExpired(one, 10)).isEqualTo(10);
        assertThat(database.table.deleteExpired(other, 10)).isEqualTo(10);
      }
    }

    @Test
    void severalSweepersDeleteAllExpiredRowsButThoseInUse() throws SQLException {
      insertExpired("old", 1_300);
      store.claim("live", 1, LONG).join();
      Duration pause = Duration.ofMillis(50);

      try (Connection frozen = pool.getConnection()) {
        frozen.setAutoCommit(false);
        frozen.createStatement().execute("UPDATE idempotent_key SET state = 'U' WHERE id = 'old0'");
        try (Sweeper one = new Sweeper(database, pause);
            Sweeper other = new Sweeper(database, pause)) {
          await()
              .atMost(Duration.ofSeconds(60))
              .untilAsserted(
                  () ->
                      assertThat(
                              sql.queryForList(
                                  "SELECT id FROM idempotent_key WHERE key_text = 'old'",
                                  String.class))
                          .containsExactly("old0"));
        }
      }

      assertThat(store.find("live").join()).isPresent();
    }

    /** The rows have the name as their key text, and the name and a number as their ids. */
    private void insertExpired(String name, int count) {
      sql.batchUpdate(
          "INSERT INTO idempotent_key VALUES (?, 1, ?, 'D', 0, 0, ?, ?)",
          IntStream.range(0, count)
              .mapToObj(i -> new Object[] {name + i, name, i, Table.NO_RECEIPT})
              .toList());
    }
  }
}
