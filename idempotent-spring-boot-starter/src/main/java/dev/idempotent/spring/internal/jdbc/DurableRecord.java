package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.store.State.DONE;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call's row, in the method's transaction. It is written as done before the method runs: nobody
 * sees it unless the work commits, and until then it holds back every other copy of the call.
 */
final class DurableRecord {

  private static final Entry IN_PROGRESS =
      new Entry(State.RUNNING, 0, Duration.ZERO, Table.NO_RECEIPT);

  private final Claim claim;
  private final Database database;
  private final Duration life;
  private final Duration timeout;
  private final Row row;
  private final byte[] bareReceipt;
  private final TransactionStatus transaction;
  private final long owner = ThreadLocalRandom.current().nextLong();

  DurableRecord(Claim claim, Database database, Duration life, Duration timeout) {
    if (!Transactions.isWritingTo(database.source)) {
      throw new IllegalTransactionStateException(
          "The durable operation "
              + claim.call().operation().name()
              + " is not in a transaction that can write to its database. If its caller's is read-only or has ended, use propagation REQUIRES_NEW.");
    }
    this.claim = claim;
    this.database = database;
    this.life = life;
    this.timeout = timeout;
    this.row = Row.durable(claim.call().key());
    this.bareReceipt = claim.receiptWithoutResult();
    this.transaction = TransactionAspectSupport.currentTransactionStatus();
  }

  /** Writes the row, or tells the claim of the one that is there and returns false. */
  boolean insert() {
    return Transactions.join(
        database.source,
        connection -> {
          claim.found(earlier(connection));
          return !claim.isDuplicate();
        });
  }

  private @Nullable Entry earlier(Connection connection) throws SQLException {
    try {
      return database
          .table
          .take(connection, row, owner, DONE, life, bareReceipt)
          .map(entry -> isUncommitted(entry) ? IN_PROGRESS : entry)
          .orElse(null);
    } catch (SQLException failure) {
      if (!Dialect.isContention(failure)) {
        throw failure;
      }
      // The database may have undone the transaction's earlier statements; no later one may commit.
      transaction.setRollbackOnly();
      return IN_PROGRESS;
    }
  }

  /** Keeps the row with the result's receipt, unless the call failed and may be tried again. */
  void returned(@Nullable Object result) {
    if (transaction.isRollbackOnly()) {
      return;
    }
    if (claim.isFailure(result)) {
      delete();
    } else if (bareReceipt.length > 0) {
      keep(claim.receiptFor(result));
    }
  }

  private void keep(byte[] receipt) {
    if (!Arrays.equals(receipt, bareReceipt)) {
      Transactions.join(database.source, rewriting(DONE, receipt));
      return;
    }
    // An HTTP response is made only after the commit, so it follows on its own.
    claim.copyReceiptTo(
        later ->
            Arrays.equals(later, bareReceipt)
                ? CompletableFuture.completedFuture(false)
                : database
                    .submit(rewriting(DONE, later))
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** Leaves the row to the transaction: if the exception lets the writes commit, it commits too. */
  void threw(Throwable failure) {
    TransactionSynchronizationManager.registerSynchronization(new Uncommitted(owner));
    if (claim.leavesOutcomeUnknown(failure)) {
      try {
        Transactions.join(database.source, rewriting(State.UNKNOWN, bareReceipt));
      } catch (DataAccessException broken) {
        // The caller must get the method's exception, and a row left as done stops a retry too.
        LogFactory.getLog(DurableRecord.class).debug("Could not mark a row as unknown", broken);
      }
    }
  }

  void delete() {
    Transactions.join(
        database.source,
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

  private Database.Work<Boolean> rewriting(State state, byte[] receipt) {
    return connection -> database.table.rewrite(connection, row, owner, DONE, state, life, receipt);
  }

  private static boolean isUncommitted(Entry entry) {
    return TransactionSynchronizationManager.getSynchronizations()
        .contains(new Uncommitted(entry.owner()));
  }

  /** Marks a failed call's row, so that a retry in the same transaction does not report it done. */
  private record Uncommitted(long owner) implements TransactionSynchronization {}
}
