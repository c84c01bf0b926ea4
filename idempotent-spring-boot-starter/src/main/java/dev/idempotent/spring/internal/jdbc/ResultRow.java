package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Receipt;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * A result that is to go sooner than its durable row. It is a row of its own with an earlier
 * expiry, so the ordinary sweep deletes it, and the durable row keeps the receipt without the
 * result.
 */
record ResultRow(Table table, String key) {
  boolean write(Connection connection, long owner, Duration life, byte[] receipt)
      throws SQLException {
    Row row = Row.result(key);
    // An old instance that frees a key leaves its result behind.
    return table.take(connection, row, owner, State.DONE, life, receipt).isEmpty()
        || (table.delete(connection, row)
            && table.take(connection, row, owner, State.DONE, life, receipt).isEmpty());
  }

  /** Returns the durable row's entry with its result, if that is still kept. */
  Entry addTo(Connection connection, Entry durable) throws SQLException {
    if (durable.state() != State.DONE
        || durable.result().length == 0
        || Receipt.hasBody(durable.result())) {
      return durable;
    }
    return table
        .findBeside(connection, Row.result(key), Row.durable(key))
        .filter(result -> result.owner() == durable.owner())
        .orElse(durable);
  }

  /** Looks first, since on MySQL deleting an absent row would lock a gap. */
  boolean delete(Connection connection) throws SQLException {
    Row row = Row.result(key);
    return table.find(connection, row).isPresent() && table.delete(connection, row);
  }
}
