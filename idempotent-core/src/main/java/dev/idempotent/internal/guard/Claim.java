package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The right to run a call. Whoever gets one must end it with exactly one of {@link #returned},
 * {@link #threw}, {@link #release} and {@link #abandon}; until then it is renewed. Their futures
 * never fail, and end within the store's time-out: what could not be written by then is retried.
 */
public final class Claim implements Admission {

  private static final System.Logger LOG = System.getLogger(Claim.class.getName());
  private static final byte[] NO_RECEIPT = {};

  /**
   * The application's duplicates that a claim has taken as its own; to those further out they are
   * failures.
   */
  private static final Set<Throwable> TAKEN =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Call call;
  private final Holds.@Nullable Hold hold;
  private final Answers answers;
  private volatile @Nullable Entry found;
  private volatile boolean undone;
  private volatile boolean committed;
  private volatile Predicate<Throwable> alsoKeptOn = cause -> false;
  private volatile @Nullable Function<byte[], CompletableFuture<?>> receiptCopy;

  /** Without a hold, the call runs unguarded. */
  Claim(Call call, Holds.@Nullable Hold hold, Answers answers) {
    this.call = call;
    this.hold = hold;
    this.answers = answers;
  }

  /** Returns the call that may run. */
  public Call call() {
    return call;
  }

  /**
   * Completes the key, with the caller's transaction if any, or releases it if the result failed.
   */
  public CompletableFuture<Answer> returned(@Nullable Object result) {
    Entry earlier = found;
    if (earlier != null) {
      return duplicateOf(earlier, null);
    }
    if (undone || isFailure(result)) {
      return end(Outcome.RELEASED, NO_RECEIPT, () -> result);
    }
    byte[] receipt = receiptFor(result);
    boolean enlisted =
        !committed
            && call.transaction()
                .enlist(
                    call.key(), done(receipt), ending -> end(after(ending), receipt, () -> null));
    return enlisted
        ? completedFuture(new Answer(Outcome.COMPLETED, () -> result))
        : end(Outcome.COMPLETED, receipt, () -> result);
  }

  /** Releases the key, unless the exception says that the work was done or may have been. */
  public CompletableFuture<Answer> threw(Throwable failure) {
    Entry earlier = found;
    if (earlier != null) {
      return duplicateOf(earlier, null);
    }
    Answer.Content rethrow =
        () -> {
          throw failure;
        };
    if (committed) {
      return end(Outcome.COMPLETED, receiptWithoutResult(), rethrow);
    }
    Operation operation = call.operation();
    if (Causes.match(failure, operation.duplicateOn())) {
      return duplicateOf(done(NO_RECEIPT), failure);
    }
    Outcome outcome = Outcome.RELEASED;
    if (failure instanceof DuplicateRequestException
        && !ErrorCode.isRefusal(failure)
        && TAKEN.add(failure)) {
      outcome = Outcome.DUPLICATE_REQUEST;
    } else if (leavesOutcomeUnknown(failure)) {
      outcome = Outcome.ABANDONED;
    }
    return end(outcome, NO_RECEIPT, rethrow);
  }

  /** Frees the key of work that never started. */
  public CompletableFuture<Answer> release() {
    return end(Outcome.RELEASED, NO_RECEIPT, () -> null);
  }

  /** Keeps the key of work whose end will never be seen, as {@code outcome_unknown}. */
  public CompletableFuture<Answer> abandon() {
    return end(Outcome.ABANDONED, NO_RECEIPT, () -> null);
  }

  /**
   * Says what a record more lasting than the store has under this key: null if the key was free.
   * Otherwise the work must not run, and however the call ends, it is answered as a duplicate.
   */
  public void found(@Nullable Entry earlier) {
    found = earlier;
  }

  /** Returns whether the work was left out, since {@link #found} was told of an earlier call. */
  public boolean isDuplicate() {
    return found != null;
  }

  /** Says whether the work is rolled back although it returns, which releases the key. */
  public void undone(boolean rolledBack) {
    undone = rolledBack;
  }

  /** Says that the work has committed, so that no later exception or rollback releases the key. */
  public void committed() {
    committed = true;
  }

  /** Widens {@code keepOn} for the rest of this call, to any exception with such a cause. */
  public void keepOn(Predicate<Throwable> cause) {
    alsoKeptOn = cause;
  }

  /** Has the receipt written to {@code copy} too, if the key completes. That write may fail. */
  public void copyReceiptTo(Function<byte[], CompletableFuture<?>> copy) {
    receiptCopy = copy;
  }

  /** Returns whether {@code keepOn} covers this exception. */
  public boolean leavesOutcomeUnknown(Throwable failure) {
    return Causes.match(failure, call.operation().keepOn()) || Causes.match(failure, alsoKeptOn);
  }

  /** Returns whether this result releases the key. In doubt it does not. */
  public boolean isFailure(@Nullable Object result) {
    try {
      return call.failed().test(result);
    } catch (Throwable broken) {
      LOG.log(
          Level.ERROR,
          "Could not classify the result of " + call.key() + "; it counts as a success",
          broken);
      return false;
    }
  }

  /** Returns what is stored for this result: nothing, unless the call can be replayed. */
  public byte[] receiptFor(@Nullable Object result) {
    Replay replay = call.replay();
    if (replay == null) {
      return NO_RECEIPT;
    }
    try {
      return receipt(replay, replay.codec().encode(result));
    } catch (Throwable broken) {
      LOG.log(
          Level.ERROR,
          "Could not encode the result of " + call.key() + "; it cannot be replayed",
          broken);
      return receipt(replay, null);
    }
  }

  /** Returns what is stored while the result is not at hand: only who asked for what. */
  public byte[] receiptWithoutResult() {
    Replay replay = call.replay();
    return replay == null ? NO_RECEIPT : receipt(replay, null);
  }

  private static byte[] receipt(Replay replay, byte @Nullable [] body) {
    return new Receipt(Hash.of(replay.caller()), Hash.of(replay.request()), body).toBytes();
  }

  private Outcome after(CallerTransaction.Ending ending) {
    return switch (ending) {
      case COMMITTED -> Outcome.COMPLETED;
      case ROLLED_BACK -> Outcome.RELEASED;
      // A durable call's row shared the transaction's fate, so the retry can ask the database.
      case UNKNOWN -> call.operation().durable() ? Outcome.RELEASED : Outcome.ABANDONED;
    };
  }

  private CompletableFuture<Answer> duplicateOf(Entry earlier, @Nullable Throwable cause) {
    Outcome kept =
        switch (earlier.state()) {
          case DONE -> Outcome.COMPLETED;
          case UNKNOWN -> Outcome.ABANDONED;
          case RUNNING -> Outcome.RELEASED;
        };
    return settle(kept, earlier.result()).thenApply(settled -> answers.duplicate(earlier, cause));
  }

  private CompletableFuture<Answer> end(Outcome outcome, byte[] receipt, Answer.Content content) {
    Function<byte[], CompletableFuture<?>> copy = receiptCopy;
    CompletableFuture<?> settling = settle(outcome, receipt);
    if (copy != null && outcome == Outcome.COMPLETED) {
      settling = CompletableFuture.allOf(settling, copy.apply(receipt).exceptionally(lost -> null));
    }
    return settling.thenApply(
        settled -> answers.end(hold == null ? Outcome.UNGUARDED : outcome, content));
  }

  private CompletableFuture<?> settle(Outcome outcome, byte[] receipt) {
    if (hold == null) {
      return completedFuture(null);
    }
    return switch (outcome) {
      case RELEASED -> hold.release();
      case ABANDONED -> hold.abandon();
      default -> hold.complete(receipt);
    };
  }

  private static Entry done(byte[] receipt) {
    return new Entry(State.DONE, 0, Duration.ZERO, receipt);
  }
}
