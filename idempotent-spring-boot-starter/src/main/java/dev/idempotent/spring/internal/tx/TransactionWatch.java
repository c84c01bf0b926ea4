package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Fact;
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

  public TransactionWatch(Claim claim) {
    this.claim = claim;
  }

  /**
   * Called just inside the transaction advice, when the method is through.
   *
   * @param workEnded false if the work goes on behind what the method has returned
   */
  public void methodEnded(boolean workEnded) {
    if (!ThreadTransaction.CURRENT.isActive()) {
      return;
    }
    TransactionStatus transaction = TransactionAspectSupport.currentTransactionStatus();
    if (transaction.isRollbackOnly()) {
      claim.learn(Fact.ROLLED_BACK);
    } else if (transaction.isNewTransaction() && ThreadTransaction.isRunning()) {
      EnlistedKeys.ofThisTransaction().onEnd(end -> ownEnded(end, workEnded));
    } else {
      claim.learn(Fact.JOINED);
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
    if (end == Fact.CALLER_ROLLED_BACK) {
      claim.learn(Fact.ROLLED_BACK);
    } else if (end == Fact.IN_DOUBT) {
      claim.learn(Fact.IN_DOUBT);
      claim.learn(Fact.COMMIT_LOST);
    } else if (workEnded) {
      claim.learn(Fact.COMMITTED);
    } else {
      startCommitted = true;
      // Like a joined attempt, it makes up for an earlier one that was rolled back.
      claim.learn(Fact.JOINED);
    }
  }
}
