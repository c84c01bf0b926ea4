package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** The rows of a batch, in its transaction. Each means what a {@link DurableRecord} does. */
final class DurableBatch {
  private final List<Claim> claims;
  private final Operation operation;
  private final Database database;
  private final Duration life;
  private final ThreadTransaction transaction = ThreadTransaction.CURRENT;
  private final long owner = ThreadLocalRandom.current().nextLong();

  DurableBatch(List<Claim> claims, Database database, Duration life) {
    this.claims = claims;
    this.operation = claims.get(0).call().operation();
    this.database = database;
    this.life = life;
    transaction.requireWritingTo(database.source, operation.name());
  }

  /** See {@link Durability#recordAll}. */
  @Nullable Object around(
      Durability.ThrowingWork method, BiPredicate<Claim, Throwable> finishedBefore)
      throws Throwable {
    if (!database.join(this::insert)) {
      return null;
    }
    Object result;
    try {
      result = method.run();
    } catch (Throwable failure) {
      threw(failure, rows(claim -> !finishedBefore.test(claim, failure)));
      throw failure;
    }
    takeBack(rows(claim -> claim.call().isFailure(result)), false);
    return result;
  }

  /** Tells each claim of a row that is there already, and returns whether any is left to run. */
  private boolean insert(Connection connection) throws SQLException {
    try {
      for (Claim claim : claims) {
        Optional.ofNullable(DurableRecord.underFormerKeys(claim.call(), database.table, connection))
            .ifPresent(claim::found);
      }
      Map<String, Entry> earlier =
          new ManyRows(database.table, connection, owner)
              .take(rows(claim -> true), State.DONE, life);
      for (Claim claim : claims) {
        Entry entry = earlier.get(claim.call().key());
        if (entry != null) {
          claim.found(transaction.isMarked(entry.owner()) ? Table.IN_PROGRESS : entry);
        }
      }
    } catch (SQLException failure) {
      if (!Dialect.isContention(failure)) {
        throw failure;
      }
      // The database does not say which row is held, and may have undone earlier statements.
      transaction.setRollbackOnly();
      own().forEach(claim -> claim.found(Table.IN_PROGRESS));
    }
    return own().findAny().isPresent();
  }

  /** An exception may let the transaction commit, and must not mark items done that never ran. */
  private void threw(Throwable failure, List<Row> unfinished) {
    if (unfinished.size() == own().count()) {
      // Nobody can tell whose writes have been made, so none may stand.
      giveUp();
      return;
    }
    try {
      takeBack(unfinished, operation.keepsKeyOn(failure));
    } catch (DataAccessException broken) {
      failure.addSuppressed(broken);
    }
  }

  private void takeBack(List<Row> rows, boolean inDoubt) {
    if (rows.isEmpty()) {
      return;
    }
    database.join(
        connection -> {
          ManyRows many = new ManyRows(database.table, connection, owner);
          try {
            if (inDoubt) {
              return many.rewrite(rows, State.DONE, State.UNKNOWN, life);
            }
            many.delete(rows, State.DONE);
            return true;
          } catch (SQLException failure) {
            giveUp();
            // The method has caught an SQL error, and its caller must get what it has answered.
            if (Dialect.isAborted(failure)) {
              return false;
            }
            throw failure;
          }
        });
  }

  private void giveUp() {
    // Marked, so that a retry in the same transaction does not report the rows as done.
    transaction.mark(owner);
    transaction.setRollbackOnly();
  }

  private List<Row> rows(Predicate<Claim> wanted) {
    return own().filter(wanted).map(claim -> Row.durable(claim.call().key())).toList();
  }

  private Stream<Claim> own() {
    return claims.stream().filter(claim -> !claim.isDuplicate());
  }
}
