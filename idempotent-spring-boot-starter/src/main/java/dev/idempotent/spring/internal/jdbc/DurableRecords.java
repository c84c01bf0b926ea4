package dev.idempotent.spring.internal.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Ledger;
import dev.idempotent.internal.guard.Listing;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Receipt;
import dev.idempotent.internal.guard.StoredKeys;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;

/** Knows the database of each durable operation, and does there what operators ask for. */
final class DurableRecords implements Durability, Ledger {

  private final Databases databases;
  private final IdempotentProperties properties;
  private final BeanFactory beans;
  // Sorted, so that a cursor means the same database on every instance.
  private final Map<String, Database> byOperation = new ConcurrentSkipListMap<>();

  DurableRecords(Databases databases, IdempotentProperties properties, BeanFactory beans) {
    this.databases = databases;
    this.properties = properties;
    this.beans = beans;
  }

  @Override
  public void prepare(MethodTransaction transaction, Operation operation) {
    Database database = databases.open(transaction.dataSource(), false);
    if (!database.equals(byOperation.computeIfAbsent(operation.name(), name -> database))) {
      throw new IllegalArgumentException(
          "a durable method of the same name commits to another database, where neither would see the other's rows; give each its own name");
    }
    beans.getBean(Guard.class).backWith(this);
  }

  @Override
  public @Nullable Object record(Claim claim, ThrowingWork method, BooleanSupplier leftOut)
      throws Throwable {
    Operation operation = claim.call().operation();
    Database database = Objects.requireNonNull(byOperation.get(operation.name()));
    return new DurableRecord(claim, database, properties).around(method, leftOut);
  }

  @Override
  public @Nullable Object recordAll(
      List<Claim> claims, ThrowingWork method, BiPredicate<Claim, Throwable> finishedBefore)
      throws Throwable {
    Operation operation = claims.get(0).call().operation();
    Database database = Objects.requireNonNull(byOperation.get(operation.name()));
    return new DurableBatch(claims, database, properties.jdbc().lifeOf(operation))
        .around(method, finishedBefore);
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return inTime(
        StoredKeys.first(
            databasesOf(key)
                .map(db -> db.submit(connection -> db.table.find(connection, Row.durable(key))))));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return change(key, database -> remove(database, key));
  }

  /** Joins the caller's transaction, if any: that may itself have locked the row. */
  private static CompletableFuture<Boolean> remove(Database database, String key) {
    Database.Work<Boolean> deletion =
        connection -> {
          boolean found = database.table.delete(connection, Row.durable(key));
          return new ResultRow(database.table, key).delete(connection) || found;
        };
    try {
      return ThreadTransaction.CURRENT.writesTo(database.source)
          ? completedFuture(database.join(deletion))
          : database.submit(deletion);
    } catch (DataAccessException failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  @Override
  public CompletableFuture<Listing> list(
      Listing.Kind kind, String prefix, @Nullable String cursor) {
    if (kind != Listing.Kind.OUTCOME_UNKNOWN) {
      return completedFuture(Listing.NONE);
    }
    List<Listing.Source> sources =
        byOperation.values().stream()
            .distinct()
            .<Listing.Source>map(
                db ->
                    at ->
                        db.submit(
                            connection ->
                                Listing.unknownIn(
                                    db.table.findNotDone(connection, Row.DURABLE, prefix, at))))
            .toList();
    return inTime(Listing.across(sources, cursor));
  }

  @Override
  public CompletableFuture<Boolean> markDone(String key) {
    return change(
        key,
        db ->
            db.submit(
                connection ->
                    leaveDone(db.table, connection, key, row -> row.state() != State.DONE)));
  }

  @Override
  public CompletableFuture<Boolean> erase(String key) {
    return change(
        key,
        db ->
            db.submit(
                connection -> {
                  boolean apart = new ResultRow(db.table, key).delete(connection);
                  return leaveDone(db.table, connection, key, row -> Receipt.hasBody(row.result()))
                      || apart;
                }));
  }

  /** Leaves the key's row done and without a result, if it passes the test. */
  private static boolean leaveDone(
      Table table, Connection connection, String key, Predicate<Entry> test) throws SQLException {
    Row row = Row.durable(key);
    Entry seen = table.find(connection, row).filter(test).orElse(null);
    return seen != null
        && table.overwrite(
            connection,
            row,
            seen.owner(),
            seen.state(),
            Duration.ZERO,
            Receipt.withoutBody(seen.result()));
  }

  private CompletableFuture<Boolean> change(
      String key, Function<Database, CompletableFuture<Boolean>> change) {
    return inTime(StoredKeys.any(databasesOf(key).map(change)));
  }

  /** Only operations whose name occurs in the key are asked. A false match costs just a query. */
  private Stream<Database> databasesOf(String key) {
    return byOperation.entrySet().stream()
        .filter(operation -> key.contains(Keys.part(operation.getKey())))
        .map(Map.Entry::getValue)
        .distinct();
  }

  private <T> CompletableFuture<T> inTime(CompletableFuture<T> answer) {
    return answer.orTimeout(properties.storeTimeout().toMillis(), TimeUnit.MILLISECONDS);
  }
}
