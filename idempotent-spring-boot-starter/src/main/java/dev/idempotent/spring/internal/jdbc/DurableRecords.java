package dev.idempotent.spring.internal.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Ledger;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import dev.idempotent.store.Entry;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;

/** Knows the database of each durable operation, and finds and frees keys there. */
final class DurableRecords implements Durability, Ledger {

  private final Databases databases;
  private final IdempotentProperties properties;
  private final BeanFactory beans;
  private final Map<String, Database> byOperation = new ConcurrentHashMap<>();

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
    return new DurableRecord(claim, database, life(operation), properties.storeTimeout())
        .around(method, leftOut);
  }

  @Override
  public @Nullable Object recordAll(
      List<Claim> claims, ThrowingWork method, BiPredicate<Claim, Throwable> finishedBefore)
      throws Throwable {
    Operation operation = claims.get(0).call().operation();
    Database database = Objects.requireNonNull(byOperation.get(operation.name()));
    return new DurableBatch(claims, database, life(operation)).around(method, finishedBefore);
  }

  private Duration life(Operation operation) {
    return Collections.max(List.of(properties.jdbc().retention(), operation.ttl()));
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return inTime(
        databasesOf(key)
            .map(db -> db.submit(connection -> db.table.find(connection, Row.durable(key))))
            .reduce(
                completedFuture(Optional.empty()),
                (one, other) -> one.thenCombine(other, (a, b) -> a.or(() -> b))));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return inTime(
        databasesOf(key)
            .map(database -> remove(database, Row.durable(key)))
            .reduce(
                completedFuture(false),
                (one, other) -> one.thenCombine(other, Boolean::logicalOr)));
  }

  /** Joins the caller's transaction, if any: that may itself have locked the row. */
  private static CompletableFuture<Boolean> remove(Database database, Row row) {
    Database.Work<Boolean> deletion = connection -> database.table.delete(connection, row);
    try {
      return ThreadTransaction.CURRENT.writesTo(database.source)
          ? completedFuture(database.join(deletion))
          : database.submit(deletion);
    } catch (DataAccessException failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  /** Keys of other operations cost no connection. A needless look does no harm. */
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
