package dev.idempotent.spring.internal.messaging;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.LogThrottle;
import dev.idempotent.spring.internal.run.Reply;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the key of a method that has returned open until the broker's side is through.
 *
 * <pre>
 * acknowledged, and the broker's transaction committed     done
 * rejected, or not acknowledged within a lease             free, unless its durable row stands
 * the broker's transaction failed                          free
 * the same, but a database has committed the work          done, and an error is logged
 * </pre>
 */
@SuppressWarnings("FutureReturnValueIgnored") // None of these futures fails.
final class Settlement implements CallerTransaction {

  private static final Log LOG = LogFactory.getLog(Settlement.class);
  private static final LogThrottle SILENCES = new LogThrottle(LOG::warn);
  private static final CompletableFuture<Boolean> YES = completedFuture(true);

  private final Call call;
  private final Delivery delivery;
  private final CompletableFuture<Boolean> acknowledged;
  private final Runnable onTwoCommits;
  private final Driver driver;
  private boolean databaseCommitted;
  private @Nullable Object result;

  /**
   * Prepares for one call.
   *
   * @param acknowledged null unless the method has to acknowledge
   */
  Settlement(
      Call call,
      Delivery delivery,
      @Nullable CompletableFuture<Boolean> acknowledged,
      Runnable onTwoCommits,
      Driver driver) {
    this.call = call;
    this.delivery = delivery;
    this.acknowledged = Objects.requireNonNullElse(acknowledged, YES);
    this.onTwoCommits = onTwoCommits;
    this.driver = driver;
  }

  void returned(@Nullable Object value, boolean sawCommit) {
    result = value;
    databaseCommitted = sawCommit;
  }

  @Override
  public boolean outlastsCommit() {
    return true;
  }

  @Override
  public byte @Nullable [] enlisted(String key) {
    byte[] receipt = delivery.receipts().get(key);
    Unanswered.OpenKey open =
        delivery.neighbours == null ? null : delivery.neighbours.keys.get(key);
    if (receipt == null && open != null && !acknowledged.isDone()) {
      // To wait would hold up the later message whose acknowledgement completes that key.
      delivery.original = open.done();
      return open.receipt();
    }
    return receipt != null ? receipt : call.transaction().enlisted(key);
  }

  @Override
  public boolean enlist(String key, byte[] receipt, Function<Fact, CompletableFuture<?>> settle) {
    CompletableFuture<Boolean> committed =
        delivery.transacted ? BrokerTransaction.current().committed : YES;
    // The container's own transaction may be the database's.
    if (!BrokerTransaction.isSpringTransaction()
        && call.transaction()
            .enlist(
                key,
                receipt,
                end ->
                    end == Fact.COMMITTED && await(committed, true, receipt, settle)
                        ? YES
                        : settle.apply(end))) {
      return true;
    }
    if (!committed.isDone() || !acknowledged.isDone()) {
      delivery.receipts().put(key, receipt);
    }
    return await(committed, databaseCommitted, receipt, settle);
  }

  /** Returns false if the key is done now. */
  private boolean await(
      CompletableFuture<Boolean> committed,
      boolean inDatabase,
      byte[] receipt,
      Function<Fact, CompletableFuture<?>> settle) {
    if (inDatabase && !committed.isDone()) {
      onTwoCommits.run();
      committed.thenAccept(
          yes -> {
            if (!yes && acknowledged.getNow(false)) {
              LOG.error(
                  "The database has committed the work of "
                      + call.key()
                      + ", but the broker's transaction failed. The message will be skipped, so whatever the method sent in that transaction is lost: send it again.");
            }
          });
    }
    CompletableFuture<Boolean> confirmed =
        inDatabase
            ? acknowledged
            : committed.thenCompose(yes -> yes ? acknowledged : completedFuture(false));
    if (confirmed.getNow(false)) {
      return false;
    }
    Unanswered neighbours = acknowledged.isDone() ? null : delivery.neighbours;
    Unanswered.OpenKey open =
        new Unanswered.OpenKey(receipt, acknowledged, new CompletableFuture<>());
    if (neighbours != null) {
      neighbours.keys.put(call.key(), open);
    }
    Duration patience = Objects.requireNonNull(call.operation().lease());
    confirmed
        .copy()
        .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete(
            (yes, timeOut) -> {
              if (neighbours != null) {
                neighbours.keys.remove(call.key(), open);
              }
              // Unlike a rollback, a failure frees the key of work that a database has committed,
              // as a nack does.
              CompletableFuture<?> written =
                  settle.apply(timeOut == null && yes ? Fact.COMMITTED : Fact.RETURNED_FAILURE);
              written.thenRun(() -> open.done().complete(timeOut == null && yes));
              if (timeOut != null) {
                warnOfSilence(patience);
                written
                    .thenCompose(freed -> confirmed)
                    .thenAcceptAsync(
                        late -> {
                          if (late) {
                            markDone();
                          }
                        });
              } else if (!inDatabase && !committed.getNow(true)) {
                LOG.warn(
                    "The broker's transaction of "
                        + call.key()
                        + " failed. Its method will run again, with whatever it did outside that transaction.");
              }
            });
    return true;
  }

  /** Completes a key that was freed before its acknowledgement came. It may block. */
  private void markDone() {
    driver.run(call, Reply.NONE, running -> result).report();
  }

  private void warnOfSilence(Duration patience) {
    SILENCES.log(
        () ->
            "The method of "
                + call.key()
                + " has returned, but its message was not acknowledged or committed within the lease of "
                + patience
                + ". "
                + (call.operation().durable()
                    ? "Its durable row stands, so it will not run again. If it failed, have it throw."
                    : "Its key is free, so it may run again. Acknowledge the message, and raise the lease if that takes longer."));
  }
}
