package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.BlockingPool;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ClassUtils;

/** One database's table, and the threads and connections that reach it outside a transaction. */
final class Database implements AutoCloseable {

  private static final int CONNECTIONS = 4;
  private static final int MAX_ATTEMPTS = 10;
  private static final Duration SWEEP_PAUSE = Duration.ofMinutes(1);
  private static final boolean HIKARI_PRESENT =
      ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", Database.class.getClassLoader());

  final DataSource source;
  final Table table;
  final Duration timeout;
  private final @Nullable DataSource ownPool;
  private final BlockingPool threads;
  final Sweeper sweeper;

  /** With {@code dedicated}, the data source is ours alone, and needs no pool beside it. */
  Database(DataSource source, boolean dedicated, IdempotentProperties properties) {
    this.source = source;
    this.timeout = properties.storeTimeout();
    try {
      this.table = withAutoCommit(source, connection -> readyTable(connection, properties));
      this.ownPool =
          HIKARI_PRESENT && !dedicated
              ? OwnPool.beside(source, CONNECTIONS, properties.storeTimeout())
              : null;
    } catch (SQLException failure) {
      throw new IllegalStateException(
          "Could not reach the database to look for the table " + Table.NAME, failure);
    } catch (IllegalStateException failure) {
      throw String.valueOf(failure.getMessage()).startsWith("Cannot determine target DataSource")
          ? new IllegalStateException(
              "The routing DataSource has no target outside a request, where the table "
                  + Table.NAME
                  + " is checked and swept. Call setDefaultTargetDataSource on it. For idempotent.store=jdbc, a DataSource bean named "
                  + Databases.STORE_DATA_SOURCE
                  + " does too.",
              failure)
          : failure;
    }
    this.threads = new BlockingPool("idempotent-jdbc", CONNECTIONS, properties.storeTimeout());
    this.sweeper = new Sweeper(this, SWEEP_PAUSE);
  }

  private static Table readyTable(Connection connection, IdempotentProperties properties)
      throws SQLException {
    Dialect dialect = Dialect.of(connection.getMetaData().getDatabaseProductName());
    Table table = new Table(dialect, properties.storeTimeout());
    new Schema(Table.NAME, "schema", table::probe)
        .require(connection, dialect, properties.jdbc().initializeSchema());
    return table;
  }

  boolean hasOwnPool() {
    return ownPool != null;
  }

  /** Runs statements on another thread, each committed at once. When busy, it refuses. */
  <T> CompletableFuture<T> submit(Work<T> work) {
    return threads.submit(() -> retrying(work));
  }

  /** The same for a call that has been admitted, ahead of all new work. */
  <T> CompletableFuture<T> submitUrgent(Work<T> work) {
    return threads.submitUrgent(() -> retrying(work));
  }

  /** Fails the answer if it has not come within the store's time-out. */
  <T> CompletableFuture<T> inTime(CompletableFuture<T> answer) {
    return answer.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Tries again after a deadlock, or a conflict under a strict isolation level. */
  private <T> T retrying(Work<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return withAutoCommit(ownPool == null ? source : ownPool, work);
      } catch (SQLException failure) {
        if (!"40001".equals(failure.getSQLState()) || attempt == MAX_ATTEMPTS) {
          throw new UncategorizedSQLException("Using " + Table.NAME, null, failure);
        }
      }
    }
  }

  /** Runs statements on this thread and the application's pool, each committed at once. */
  <T> T here(Work<T> work) {
    try {
      return withAutoCommit(source, work);
    } catch (SQLException failure) {
      throw new UncategorizedSQLException(
          "Using the tables of the idempotent starter", null, failure);
    }
  }

  /** Runs statements in this thread's transaction, and fails as the application's own would. */
  boolean join(Work<Boolean> work) {
    return Boolean.TRUE.equals(
        new JdbcTemplate(source).execute((Connection connection) -> work.on(connection)));
  }

  private static <T> T withAutoCommit(DataSource source, Work<T> work) throws SQLException {
    try (Connection connection = source.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(true);
      try {
        return work.on(connection);
      } finally {
        if (!connection.isClosed()) {
          connection.setAutoCommit(autoCommit);
        }
      }
    }
  }

  @Override
  public void close() {
    sweeper.close();
    threads.close();
    if (ownPool != null) {
      ((OwnPool) ownPool).close();
    }
  }

  /** Statements on one connection. */
  @FunctionalInterface
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }
}
