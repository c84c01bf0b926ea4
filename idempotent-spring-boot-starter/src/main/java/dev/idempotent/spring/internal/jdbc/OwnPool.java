package dev.idempotent.spring.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A small pool with the settings of the application's. Callers that are in a transaction hold a
 * connection while they wait for the store, so in one shared pool they could hold them all.
 */
final class OwnPool extends HikariDataSource {

  private final HikariDataSource original;
  private final int networkTimeoutMillis;
  private final @Nullable Reconnecting reconnecting;

  private OwnPool(HikariDataSource original, int size, Duration timeout) {
    this.original = original;
    // Just past the statement time-out, so that a dead connection soon frees its thread.
    this.networkTimeoutMillis = Table.wholeSeconds(timeout) * 1_000 + 300;
    original.copyStateTo(this);
    setPoolName(original.getPoolName() == null ? null : original.getPoolName() + "-idempotent");
    setMaximumPoolSize(size);
    setMinimumIdle(0);
    setAutoCommit(true);
    // The isolation level stays: behind PgBouncer, a session's setting would reach other clients.
    setValidationTimeout(Math.min(getValidationTimeout(), 1_000));
    DataSource driver = driverOf(original);
    this.reconnecting = driver == null ? null : new Reconnecting(driver);
    if (reconnecting != null) {
      setDataSource(reconnecting);
    }
  }

  /** Returns null where only HikariCP can make it, from a class's or a JNDI name. */
  private static @Nullable DataSource driverOf(HikariDataSource pool) {
    return pool.getDataSource() != null
            || pool.getDataSourceClassName() != null
            || pool.getJdbcUrl() == null
        ? pool.getDataSource()
        : new DriverDataSource(
            pool.getJdbcUrl(),
            pool.getDriverClassName(),
            pool.getDataSourceProperties(),
            pool.getUsername(),
            pool.getPassword());
  }

  /** Returns null unless HikariCP is behind the data source. */
  static @Nullable DataSource beside(DataSource source, int size, Duration timeout)
      throws SQLException {
    return source.isWrapperFor(HikariDataSource.class)
        ? new OwnPool(source.unwrap(HikariDataSource.class), size, timeout)
        : null;
  }

  /** Follows a password that is rotated while the application runs. */
  @Override
  public Credentials getCredentials() {
    return original.getCredentials();
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    try {
      connection.setNetworkTimeout(Runnable::run, networkTimeoutMillis);
      return connection;
    } catch (SQLException failure) {
      connection.close();
      throw failure;
    }
  }

  @Override
  public void close() {
    // First, since HikariCP waits for a connection that is being opened.
    if (reconnecting != null) {
      reconnecting.close();
    }
    super.close();
  }
}
