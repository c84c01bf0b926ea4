package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The records of one resumable operation's calls. What an attempt reads and writes goes through the
 * application's pool, on the attempt's thread; methods that return a future use our own.
 */
public final class Operations {
  final Database database;
  final OperationTables tables;
  private final String name;
  private final String keyPrefix;
  private final Duration recoverAfter;
  private final Duration life;
  private final Duration resultLife;

  Operations(
      Database database,
      OperationTables tables,
      Operation operation,
      IdempotentProperties properties) {
    this.database = database;
    this.tables = tables;
    this.name = operation.name();
    this.keyPrefix = properties.keyPrefix();
    this.recoverAfter = properties.recovery().after();
    this.life = properties.jdbc().lifeOf(operation);
    this.resultLife =
        Collections.min(
            List.of(life, Objects.requireNonNullElse(properties.jdbc().resultRetention(), life)));
  }

  /** Returns whether a statement gave up waiting for another holder's transaction. */
  public static boolean isContention(Throwable failure) {
    return Causes.match(
        failure, cause -> cause instanceof SQLException sql && Dialect.isContention(sql));
  }

  public Optional<OperationRow> find(String key) {
    return database.here(connection -> tables.find(connection, Row.operation(key)));
  }

  public List<Step> steps(String key) {
    return database.here(connection -> tables.steps(connection, Row.operation(key)));
  }

  /** Puts a call on record as unfinished. Fails if it is on record already. */
  public void open(String key, byte[] request) {
    write(connection -> tables.insert(connection, Row.operation(key), name, request, recoverAfter));
  }

  /** The same, together with its first step. */
  public void openWith(String key, byte[] request, Step first) {
    write(
        connection ->
            tables.insertWith(connection, Row.operation(key), name, request, recoverAfter, first));
  }

  /** Makes a finished call unfinished again; false if it has an answer by now, or is gone. */
  public boolean reopen(String key) {
    return write(connection -> tables.reopen(connection, Row.operation(key), recoverAfter));
  }

  /** Fails if another holder has recorded a step in this place. */
  public void append(String key, int ordinal, Step step) {
    write(connection -> tables.insert(connection, Row.operation(key), ordinal, step));
  }

  /** In a step's transaction if there is one, and else committed at once. */
  private boolean write(Database.Work<Boolean> work) {
    return ThreadTransaction.CURRENT.isActive() ? database.join(work) : database.here(work);
  }

  /**
   * Marks a call finished, unless it has more steps than these by now.
   *
   * @param request puts it on record first, or null if it is there
   * @param receipt its answer, or null if a retry is to make one
   */
  public CompletableFuture<Boolean> finish(
      String key, byte @Nullable [] request, int steps, byte @Nullable [] receipt) {
    Row row = Row.operation(key);
    return database.inTime(
        database.submitUrgent(
            connection -> {
              if (request != null) {
                tables.insert(connection, row, name, request, recoverAfter);
              }
              return tables.finish(connection, row, steps, receipt, resultLife, life);
            }));
  }

  /** Gives a call its answer, however far its steps have come. */
  public CompletableFuture<Boolean> close(String key, byte[] receipt) {
    return finish(key, null, Integer.MAX_VALUE, receipt);
  }

  /** Returns calls whose recovery is due, those that have waited longest first. */
  public CompletableFuture<List<OperationRow>> due(int limit) {
    return submit(connection -> tables.due(connection, name, keyPrefix, limit));
  }

  /** Puts a recovery off. Of the instances that have found it due, one gets true. */
  public CompletableFuture<Boolean> postpone(OperationRow due, Duration pause) {
    return submit(connection -> tables.postpone(connection, due, pause));
  }

  public CompletableFuture<Boolean> countFailure(String key, Duration pause) {
    return submit(connection -> tables.countFailure(connection, Row.operation(key), pause));
  }

  public CompletableFuture<Unfinished> unfinished() {
    return submit(connection -> tables.unfinished(connection, name, keyPrefix));
  }

  <T> CompletableFuture<T> submit(Database.Work<T> work) {
    return database.inTime(database.submit(work));
  }

  /** How many calls are unfinished, running ones included, and the age of the oldest. */
  public record Unfinished(long count, Duration oldest) {}
}
