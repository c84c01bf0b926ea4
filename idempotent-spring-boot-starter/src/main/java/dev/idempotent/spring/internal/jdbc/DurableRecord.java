package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.store.State.DONE;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * One call's row, in the method's transaction. It is written as done before the method runs: nobody
 * sees it unless the work commits, and until then it holds back every other copy of the call.
 */
final class DurableRecord {

  private final Claim claim;
  private final Database database;
  private final Duration life;
  private final @Nullable Duration resultLife;
  private final Row row;
  private final byte[] bareReceipt;
  private final ThreadTransaction transaction = ThreadTransaction.CURRENT;
  private final long owner = ThreadLocalRandom.current().nextLong();

  DurableRecord(Claim claim, Database database, IdempotentProperties properties) {
    transaction.requireWritingTo(database.source, claim.call().operation().name());
    this.claim = claim;
    this.database = database;
    this.life = properties.jdbc().lifeOf(claim.call().operation());
    this.resultLife = properties.jdbc().resultRetention();
    this.row = Row.durable(claim.call().key());
    this.bareReceipt = claim.call().receiptFor(null);
  }

  /** See {@link Durability#record}. */
  @Nullable Object around(Durability.ThrowingWork method, BooleanSupplier leftOut)
      throws Throwable {
    if (!database.join(this::insert)) {
      return null;
    }
    Object result;
    try {
      result = method.run();
    } catch (Throwable failure) {
      threw(failure);
      throw failure;
    }
    if (leftOut.getAsBoolean()) {
      delete();
    } else {
      returned(result);
    }
    return result;
  }

  /** Writes the row, or tells the claim of the one that is there and returns false. */
  private boolean insert(Connection connection) throws SQLException {
    Optional.ofNullable(earlier(connection)).ifPresent(claim::found);
    return !claim.isDuplicate();
  }

  private @Nullable Entry earlier(Connection connection) throws SQLException {
    try {
      Entry former = underFormerKeys(claim.call(), database.table, connection);
      if (former != null) {
        return former;
      }
      Entry holder =
          database.table.take(connection, row, owner, DONE, life, bareReceipt).orElse(null);
      if (holder == null) {
        return null;
      }
      return transaction.isMarked(holder.owner())
          ? Table.IN_PROGRESS
          : new ResultRow(database.table, row.key()).addTo(connection, holder);
    } catch (SQLException failure) {
      if (!Dialect.isContention(failure)) {
        throw failure;
      }
      // The database may have undone the transaction's earlier statements; no later one may commit.
      transaction.setRollbackOnly();
      return Table.IN_PROGRESS;
    }
  }

  static @Nullable Entry underFormerKeys(Call call, Table table, Connection connection)
      throws SQLException {
    for (FormerKey former : call.otherKeys()) {
      Optional<Entry> found =
          table.find(connection, Row.durable(former.key())).flatMap(former::meaningOf);
      if (found.isPresent()) {
        return new ResultRow(table, former.key()).addTo(connection, found.get());
      }
    }
    return null;
  }

  /** Keeps the row with the result's receipt, unless the call failed and may be tried again. */
  private void returned(@Nullable Object result) {
    if (transaction.isRollbackOnly()) {
      return;
    }
    if (claim.call().isFailure(result)) {
      delete();
    } else if (bareReceipt.length > 0) {
      keep(claim.call().receiptFor(() -> result));
    }
  }

  private void keep(byte[] receipt) {
    if (!Arrays.equals(receipt, bareReceipt)) {
      database.join(keeping(receipt));
      return;
    }
    // An HTTP response is made only after the commit, so it follows on its own.
    claim.copyReceiptTo(
        later ->
            Arrays.equals(later, bareReceipt)
                ? CompletableFuture.completedFuture(false)
                : database.inTime(database.submitUrgent(keeping(later))));
  }

  /** Leaves the row to the transaction: if the exception lets the writes commit, it commits too. */
  private void threw(Throwable failure) {
    // Marked, so that a retry in the same transaction does not report the row as done.
    transaction.mark(owner);
    if (claim.call().operation().keepsKeyOn(failure)) {
      try {
        database.join(rewriting(State.UNKNOWN, bareReceipt));
      } catch (DataAccessException broken) {
        // The caller must get the method's exception, and a row left as done stops a retry too.
        LogFactory.getLog(DurableRecord.class).debug("Could not mark a row as unknown", broken);
      }
    }
  }

  private void delete() {
    database.join(
        connection -> {
          try {
            return database.table.delete(connection, row, owner, DONE);
          } catch (SQLException failure) {
            if (!Dialect.isAborted(failure)) {
              throw failure;
            }
            // The method has caught an SQL error and returned a failure, which its caller must get.
            transaction.setRollbackOnly();
            return false;
          }
        });
  }

  private Database.Work<Boolean> keeping(byte[] receipt) {
    return resultLife == null || resultLife.compareTo(life) >= 0
        ? rewriting(DONE, receipt)
        : connection ->
            new ResultRow(database.table, row.key()).write(connection, owner, resultLife, receipt);
  }

  private Database.Work<Boolean> rewriting(State state, byte[] receipt) {
    return connection -> database.table.rewrite(connection, row, owner, DONE, state, life, receipt);
  }
}
