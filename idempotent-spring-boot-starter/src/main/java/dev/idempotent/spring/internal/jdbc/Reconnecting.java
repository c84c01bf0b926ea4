package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.BlockingPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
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

  private final BlockingPool threads =
      new BlockingPool("idempotent-jdbc-connect", MAX_ATTEMPTS_AT_ONCE, PAUSE);
  private final Duration patience;
  private volatile boolean closed;

  Reconnecting(DataSource driver, Duration patience) {
    super(driver);
    this.patience = patience;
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
    Race race = new Race(opening);
    long start = System.nanoTime();
    while (!race.winner.isDone()) {
      if (closed || System.nanoTime() - start > patience.toNanos()) {
        race.giveUp();
      } else {
        threads.submit(race::attempt);
        race.awaitAtMost(PAUSE);
      }
    }
    try {
      return race.winner.join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof SQLException refusal
          ? refusal
          : new SQLException(failure.getCause());
    }
  }

  @Override
  public void close() {
    closed = true;
    threads.close();
  }

  /** The attempts at one connection. */
  private static final class Race {
    final CompletableFuture<Connection> winner = new CompletableFuture<>();
    private final ThrowingSupplier<Connection> opening;
    private volatile @Nullable SQLException lastFailure;

    Race(ThrowingSupplier<Connection> opening) {
      this.opening = opening;
    }

    boolean attempt() {
      try {
        Connection connection = opening.getWithException();
        if (!winner.complete(connection)) {
          JdbcUtils.closeConnection(connection);
        }
      } catch (Exception failure) {
        if (failure instanceof SQLException sql && isOutage(sql)) {
          lastFailure = sql;
        } else {
          winner.completeExceptionally(failure);
        }
      }
      return winner.isDone();
    }

    void awaitAtMost(Duration limit) {
      winner
          .handle((connection, failure) -> true)
          .completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS)
          .join();
    }

    void giveUp() {
      winner.completeExceptionally(
          new SQLTransientConnectionException(
              "The database accepts no connection", "08001", lastFailure));
    }

    /** No connection, or a PostgreSQL that is starting. A wrong password fails at once. */
    private static boolean isOutage(SQLException failure) {
      String state = String.valueOf(failure.getSQLState());
      return state.startsWith("08") || state.equals("57P03");
    }
  }
}
