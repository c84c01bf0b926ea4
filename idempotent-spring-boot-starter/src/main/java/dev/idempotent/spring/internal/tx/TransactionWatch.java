package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.internal.guard.Fate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/**
 * Tells one claim what cannot be seen from outside a method's own transaction: a return that is
 * rolled back, a commit that stands although an exception follows it, and a commit without a reply.
 */
public final class TransactionWatch {
  private final Claim claim;
  private volatile boolean startCommitted;
  private volatile boolean commitFailed;
  private volatile boolean committed;
  private volatile boolean sawCommit;
  private volatile @Nullable Throwable freedBy;
  private volatile Consumer<Throwable> ifFreedAfterCommit = failure -> {};

  public TransactionWatch(Claim claim) {
    this.claim = claim;
  }

  /**
   * Called just inside the transaction advice, when the method is through.
   *
   * @param workEnded false if the work goes on behind what the method has returned
   */
  public void methodEnded(boolean workEnded) {
    watch(false, end -> ownEnded(end, workEnded));
  }

  /** The same, when it throws. Advice further out may swallow that, and return. */
  public void methodThrew(MethodTransaction transaction, Throwable failure) {
    watch(transaction.rollsBackOn(failure), this::endedWithoutSuccess);
  }

  private void watch(boolean rollsBack, Consumer<Fact> onEnd) {
    if (!ThreadTransaction.CURRENT.isActive()) {
      return;
    }
    TransactionStatus transaction = status();
    if (rollsBack || (transaction != null && transaction.isRollbackOnly())) {
      claim.learn(Fact.ROLLED_BACK);
    } else if (transaction != null
        && transaction.isNewTransaction()
        && ThreadTransaction.isRunning()) {
      EnlistedKeys.ofThisTransaction().onEnd(onEnd);
    } else {
      claim.learn(Fact.JOINED);
    }
  }

  /** There is none where a pointcut that looks at arguments has left this call out. */
  private static @Nullable TransactionStatus status() {
    try {
      return TransactionAspectSupport.currentTransactionStatus();
    } catch (NoTransactionException none) {
      return null;
    }
  }

  /** Sets who is told if the method's transaction commits and an exception frees the key. */
  public void ifFreedAfterCommit(Consumer<Throwable> action) {
    ifFreedAfterCommit = action;
  }

  /** Called when the claim has been ended by this exception. The commit may be yet to come. */
  public void endedIn(Throwable failure) {
    if (!claim.call().operation().durable() && claim.fateAfter(failure) == Fate.FREE) {
      freedBy = failure;
      tellIfFreedAfterCommit();
    }
  }

  private void tellIfFreedAfterCommit() {
    Throwable failure = freedBy;
    if (committed && failure != null) {
      ifFreedAfterCommit.accept(failure);
    }
  }

  /** Called just outside the transaction advice, when that throws. */
  public void adviceThrew() {
    // Nobody gets the future or callable now, so what has committed is all the work that counts.
    if (startCommitted) {
      claim.learn(Fact.COMMITTED);
    }
  }

  /** Called with what the work threw. Spring does not show a listener every commit's exception. */
  public void workThrew(Throwable failure) {
    if (commitFailed && Causes.match(failure, CommitListener::meansLostConnection)) {
      claim.learn(Fact.COMMIT_LOST);
    }
  }

  /** A database has committed on the call's thread, at any depth below the method. */
  void commitSucceeded() {
    sawCommit = true;
  }

  public boolean sawCommit() {
    return sawCommit;
  }

  /** A commit has failed on the call's thread, at any depth below the method. */
  void commitFailed(boolean lost) {
    commitFailed = true;
    if (lost) {
      claim.learn(Fact.COMMIT_LOST);
    }
  }

  boolean follows(CallerTransaction transaction) {
    return claim.call().transaction().equals(transaction);
  }

  void ownEnded(Fact end, boolean workEnded) {
    if (end == Fact.COMMITTED && workEnded) {
      claim.learn(Fact.COMMITTED);
    } else if (end == Fact.IN_DOUBT) {
      claim.learn(Fact.IN_DOUBT);
      claim.learn(Fact.COMMIT_LOST);
    } else {
      if (end == Fact.COMMITTED) {
        startCommitted = true;
      }
      endedWithoutSuccess(end);
    }
  }

  /** A commit here does not complete the key by itself, since the work has not succeeded. */
  void endedWithoutSuccess(Fact end) {
    if (end == Fact.COMMITTED) {
      // JOINED cancels the ROLLED_BACK of an earlier attempt, as this commit must.
      claim.learn(Fact.JOINED);
      committed = true;
      tellIfFreedAfterCommit();
    } else {
      claim.learn(end == Fact.IN_DOUBT ? Fact.IN_DOUBT : Fact.ROLLED_BACK);
    }
  }
}
