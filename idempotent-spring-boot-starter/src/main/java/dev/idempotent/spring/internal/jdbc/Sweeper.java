package dev.idempotent.spring.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Deletes expired rows. That only frees space: every statement judges expiry by itself. */
final class Sweeper implements AutoCloseable {

  private static final Log LOG = LogFactory.getLog(Sweeper.class);
  private static final int BATCH = 500;

  private final List<Batch> kinds = new CopyOnWriteArrayList<>();
  private final Database database;
  private final ScheduledExecutorService timer;

  @SuppressWarnings("FutureReturnValueIgnored") // A sweep catches its failures.
  Sweeper(Database database, Duration pause) {
    this.database = database;
    kinds.add(database.table::deleteExpired);
    CustomizableThreadFactory threads = new CustomizableThreadFactory("idempotent-sweeper-");
    threads.setDaemon(true);
    timer = Executors.newSingleThreadScheduledExecutor(threads);
    // The first comes early, for jobs that end within a minute.
    timer.scheduleWithFixedDelay(
        () -> kinds.forEach(this::sweep),
        pause.toMillis() / 10,
        pause.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Has the rows of another table swept too. */
  void add(Batch kind) {
    kinds.add(kind);
  }

  private void sweep(Batch kind) {
    try {
      int deleted;
      do {
        deleted = database.submit(connection -> deleteBatch(connection, kind)).join();
      } while (deleted == BATCH);
    } catch (RuntimeException failure) {
      if (!timer.isShutdown()) {
        LOG.warn(
            "Could not delete expired rows of the idempotent starter; will try again", failure);
      }
    }
  }

  /** In a transaction, so that other instances skip this batch and take the next. */
  private int deleteBatch(Connection connection, Batch kind) throws SQLException {
    connection.setAutoCommit(false);
    try {
      int deleted = kind.sweep(connection, BATCH);
      connection.commit();
      return deleted;
    } catch (SQLException failure) {
      connection.rollback();
      throw failure;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /** Sweeps at most so many rows that nobody has locked, and returns how many. */
  interface Batch {
    int sweep(Connection connection, int limit) throws SQLException;
  }
}
