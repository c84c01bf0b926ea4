package dev.idempotent.spring.internal.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Ledger;
import dev.idempotent.internal.guard.Listing;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.StoredKeys;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.store.Entry;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Knows where each resumable operation is recorded, and does there what operators ask for. */
public final class OperationRecords implements Ledger {
  private static final int PAGE = 100;
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,18}) ([\\w:-]*)");

  // Sorted, so that a cursor means the same database on every instance.
  private final Map<String, Operations> byName = new ConcurrentSkipListMap<>();
  private final BeanFactory beans;
  private final Databases databases;
  private final IdempotentProperties properties;
  private final Map<Database, OperationTables> inUse = new ConcurrentHashMap<>();

  OperationRecords(Databases databases, IdempotentProperties properties, BeanFactory beans) {
    this.beans = beans;
    this.databases = databases;
    this.properties = properties;
  }

  /** Returns an operation's records, after making sure that the tables are there. */
  public Operations of(DataSource source, Operation operation) {
    Database database = databases.open(source, false);
    Operations records =
        new Operations(
            database, inUse.computeIfAbsent(database, this::ready), operation, properties);
    byName.putIfAbsent(operation.name(), records);
    beans.getBean(Guard.class).backWith(this);
    return records;
  }

  private OperationTables ready(Database database) {
    if (database.source instanceof AbstractRoutingDataSource) {
      LogFactory.getLog(OperationRecords.class)
          .warn(
              "Resumable operations are finished and recovered only in the default target of a routing DataSource. Route them there, or give them a transaction manager of their own.");
    }
    OperationTables tables = new OperationTables(database.table);
    return database.here(
        connection -> {
          tables
              .schema()
              .require(connection, database.table.dialect, properties.jdbc().initializeSchema());
          database.sweeper.add(tables::sweep);
          return tables;
        });
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return StoredKeys.first(candidates(key).map(records -> rowOf(records, key)))
        .thenApply(row -> row.map(OperationRow::entry));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return change(
        key,
        records ->
            records.submit(connection -> records.tables.delete(connection, Row.operation(key))));
  }

  @Override
  public CompletableFuture<Boolean> markDone(String key) {
    return change(
        key,
        records ->
            rowOf(records, key)
                .thenCompose(
                    found ->
                        found
                            .filter(row -> row.stage() == OperationRow.Stage.UNFINISHED)
                            .map(row -> records.close(key, row.request()))
                            .orElseGet(() -> completedFuture(false))));
  }

  @Override
  public CompletableFuture<Boolean> erase(String key) {
    return change(
        key,
        records ->
            records.submit(
                connection -> records.tables.erase(connection, Row.operation(key).id())));
  }

  @Override
  public CompletableFuture<Listing> list(
      Listing.Kind kind, String prefix, @Nullable String cursor) {
    Set<Database> seen = new HashSet<>();
    return Listing.across(
        byName.values().stream()
            .filter(records -> kind == Listing.Kind.UNFINISHED && seen.add(records.database))
            .<Listing.Source>map(records -> at -> page(records, prefix, at))
            .toList(),
        cursor);
  }

  private static CompletableFuture<Optional<OperationRow>> rowOf(Operations records, String key) {
    return records.submit(connection -> records.tables.find(connection, Row.operation(key)));
  }

  private CompletableFuture<Boolean> change(
      String key, Function<Operations, CompletableFuture<Boolean>> change) {
    return StoredKeys.any(candidates(key).map(change));
  }

  private static CompletableFuture<Listing> page(
      Operations records, String prefix, @Nullable String cursor) {
    Matcher after = CURSOR.matcher(cursor == null ? "0 " : cursor);
    if (!after.matches()) {
      return CompletableFuture.failedFuture(Listing.badCursor());
    }
    return records.submit(
        connection -> {
          List<OperationRow> rows =
              records.tables.unfinishedAfter(
                  connection, Long.parseLong(after.group(1)), after.group(2), PAGE);
          OperationRow last = rows.size() < PAGE ? null : rows.get(PAGE - 1);
          return new Listing(
              rows.stream()
                  .filter(row -> row.key().startsWith(prefix))
                  .map(row -> new Listing.Item(row.key(), row.name(), row.age(), row.failures()))
                  .toList(),
              last == null ? null : last.dueAt() + " " + Row.operation(last.key()).id());
        });
  }

  /** Only operations whose name occurs in the key are asked. A false match costs just a query. */
  private Stream<Operations> candidates(String key) {
    return byName.entrySet().stream()
        .filter(operation -> key.contains(Keys.part(operation.getKey())))
        .map(Map.Entry::getValue);
  }
}
