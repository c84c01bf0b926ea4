package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.store.State.RUNNING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.FollowUp;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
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
    long since = System.nanoTime();
    Row row = Row.inStore(key);
    return database
        .submit(connection -> table.insert(connection, row, owner, RUNNING, hold, Table.NO_RECEIPT))
        .thenCompose(
            inserted ->
                inserted
                    ? completedFuture(Optional.<Entry>empty())
                    : meetHolder(row, owner, hold, since))
        .thenApply(
            found -> found.filter(holder -> holder.state() != RUNNING || holder.owner() != owner));
  }

  /** The key has a row. Until that is known to have expired, the call counts as a duplicate. */
  private CompletableFuture<Optional<Entry>> meetHolder(
      Row row, long owner, Duration hold, long since) {
    return FollowUp.orElse(
            database.submitUrgent(connection -> table.find(connection, row)),
            Table.IN_PROGRESS,
            since,
            database.timeout)
        .thenCompose(
            holder ->
                holder.isPresent()
                    ? completedFuture(holder)
                    : database.submitUrgent(
                        connection ->
                            table.take(connection, row, owner, RUNNING, hold, Table.NO_RECEIPT)));
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return database.submitUrgent(connection -> apply(connection, change));
  }

  @Override
  public List<CompletableFuture<Optional<Entry>>> claimAll(
      List<String> keys, long owner, Duration hold) {
    CompletableFuture<Map<String, Entry>> holders =
        database.submit(
            connection ->
                new ManyRows(table, connection, owner)
                    .take(keys.stream().map(Row::inStore).toList(), RUNNING, hold));
    return keys.stream()
        .map(key -> holders.thenApply(all -> Optional.ofNullable(all.get(key))))
        .toList();
  }

  /** Changes that differ only in their key, as those of one batch do, share a statement. */
  @Override
  public List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
    IdentityHashMap<Change, CompletableFuture<Boolean>> answers = new IdentityHashMap<>();
    changes.stream()
        .filter(change -> change.result().length == 0)
        .collect(
            Collectors.groupingBy(
                change -> Arrays.asList(change.owner(), change.state(), change.ttl())))
        .values()
        .stream()
        .filter(alike -> alike.size() > 1)
        .forEach(
            alike -> {
              CompletableFuture<Set<String>> applied =
                  database.submitUrgent(connection -> applyAll(connection, alike));
              alike.forEach(
                  change ->
                      answers.put(change, applied.thenApply(keys -> keys.contains(change.key()))));
            });
    return changes.stream().map(change -> answers.computeIfAbsent(change, this::update)).toList();
  }

  private Set<String> applyAll(Connection connection, List<Change> alike) throws SQLException {
    Change first = alike.get(0);
    State state = first.state();
    ManyRows many = new ManyRows(table, connection, first.owner());
    List<Row> rows = alike.stream().map(change -> Row.inStore(change.key())).toList();
    Collection<Row> applied;
    if (state == null) {
      applied = many.owned(rows, RUNNING);
      many.delete(rows, RUNNING);
    } else {
      applied = many.rewrite(rows, RUNNING, state, first.ttl()) ? rows : many.owned(rows, state);
    }
    return applied.stream().map(Row::key).collect(Collectors.toSet());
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
