package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.store.State.RUNNING;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps keys in the table. Like Redis, it stands outside the application's transactions. */
final class JdbcIdempotencyStore implements IdempotencyStore {

  private final Database database;
  private final Table table;

  JdbcIdempotencyStore(Database database) {
    this.database = database;
    this.table = database.table;
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    return database.submit(
        connection ->
            table
                .take(connection, Row.inStore(key), owner, RUNNING, hold, Table.NO_RECEIPT)
                .filter(holder -> holder.state() != RUNNING || holder.owner() != owner));
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return database.submit(connection -> apply(connection, change));
  }

  private boolean apply(Connection connection, Change change) throws SQLException {
    Row row = Row.inStore(change.key());
    long owner = change.owner();
    State state = change.state();
    if (state == null) {
      return table.delete(connection, row, owner, RUNNING);
    }
    return table.rewrite(connection, row, owner, RUNNING, state, change.ttl(), change.result())
        || isIn(connection, row, owner, state);
  }

  private boolean isIn(Connection connection, Row row, long owner, State state)
      throws SQLException {
    return table
        .find(connection, row)
        .filter(entry -> entry.owner() == owner && entry.state() == state)
        .isPresent();
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return database.submit(connection -> table.find(connection, Row.inStore(key)));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return database.submit(connection -> table.delete(connection, Row.inStore(key)));
  }

  @Override
  public CompletableFuture<KeyPage> findNotDone(String prefix, @Nullable String cursor) {
    return database.submit(
        connection -> table.findNotDone(connection, Row.IN_STORE, prefix, cursor));
  }

  @Override
  public CompletableFuture<Boolean> overwrite(State from, Change completion) {
    Row row = Row.inStore(completion.key());
    long owner = completion.owner();
    return database.submit(
        connection ->
            table.overwrite(connection, row, owner, from, completion.ttl(), completion.result())
                || isIn(connection, row, owner, State.DONE));
  }
}
