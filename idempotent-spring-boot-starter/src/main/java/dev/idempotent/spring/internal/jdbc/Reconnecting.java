package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.BlockingPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.function.ThrowingSupplier;

/**
 * Opens the connections of {@link OwnPool}, so that the end of an outage is noticed within a
 * second.
 *
 * <p>HikariCP makes one attempt at a time, which may hang long after the outage, and pauses up to 5
 * s between them. Here another attempt starts each second, and the first to succeed is taken. None
 * is cut short, since the database may only be slow.
 */
final class Reconnecting extends DelegatingDataSource implements AutoCloseable {

  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int MAX_ATTEMPTS_AT_ONCE = 8;

  /**
   * The SQL states for no connection, and for a PostgreSQL that is starting. Any other failure goes
   * to HikariCP, whose next attempt may have a new password.
   */
  private static final Set<String> OUTAGE = Set.of("08000", "08001", "08006", "08S01", "57P03");

  private final BlockingPool threads =
      new BlockingPool("idempotent-jdbc-connect", MAX_ATTEMPTS_AT_ONCE, PAUSE);

  private volatile boolean closed;

  Reconnecting(DataSource driver) {
    super(driver);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return firstOf(super::getConnection);
  }

  @Override
  public Connection getConnection(String username, String password) throws SQLException {
    return firstOf(() -> super.getConnection(username, password));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // An attempt that cannot start is made again.
  private Connection firstOf(ThrowingSupplier<Connection> opening) throws SQLException {
    CompletableFuture<Connection> winner = new CompletableFuture<>();
    while (!winner.isDone()) {
      if (closed) {
        winner.completeExceptionally(new SQLException("The pool has been closed"));
      } else {
        threads.submit(() -> attempt(opening, winner));
        pauseUnlessDone(winner);
      }
    }
    try {
      return winner.join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof SQLException refusal
          ? refusal
          : new SQLException(failure.getCause());
    }
  }

  private static void pauseUnlessDone(CompletableFuture<Connection> winner) {
    try {
      winner.get(PAUSE.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException handledByCaller) {
      // The caller tries again, or throws the failure.
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      winner.completeExceptionally(interrupted);
    }
  }

  @Override
  public void close() {
    closed = true;
    threads.close();
  }

  private static @Nullable Void attempt(
      ThrowingSupplier<Connection> opening, CompletableFuture<Connection> winner) {
    try {
      Connection connection = opening.getWithException();
      if (!winner.complete(connection)) {
        JdbcUtils.closeConnection(connection);
      }
    } catch (Throwable failure) {
      if (!(failure instanceof SQLException sql
          && OUTAGE.contains(String.valueOf(sql.getSQLState())))) {
        winner.completeExceptionally(failure);
      }
    }
    return null;
  }
}
