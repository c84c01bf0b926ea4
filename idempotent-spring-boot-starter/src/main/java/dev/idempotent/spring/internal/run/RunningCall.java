package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Fate;
import dev.idempotent.spring.internal.tx.TransactionWatch;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call from its claim to its end. The code inside it finds it through {@link #current} on a
 * thread, and under this class as the key in Reactor's context.
 */
public final class RunningCall {
  private static final ThreadLocal<List<RunningCall>> ON_THREAD = ThreadLocal.withInitial(List::of);

  final Claim claim;
  final Reply reply;
  private @Nullable TransactionWatch transactions;
  private volatile @Nullable Runnable whenDropped;

  public RunningCall(Claim claim, Reply reply) {
    this.claim = claim;
    this.reply = reply;
  }

  /** Returns the innermost call whose work runs on this thread. */
  public static Optional<RunningCall> current() {
    List<RunningCall> calls = ON_THREAD.get();
    return calls.isEmpty() ? Optional.empty() : Optional.of(calls.get(calls.size() - 1));
  }

  /**
   * Says that these calls' work now runs on this thread, and returns what to give {@link #leave}.
   */
  public static List<RunningCall> enter(List<RunningCall> calls) {
    List<RunningCall> before = ON_THREAD.get();
    ON_THREAD.set(concat(before, calls));
    return before;
  }

  public static void leave(List<RunningCall> before) {
    ON_THREAD.set(before);
  }

  /** Runs work as part of this call, on this thread. */
  public @Nullable Object within(Callable<?> work) throws Exception {
    List<RunningCall> before = enter(List.of(this));
    try {
      return work.call();
    } finally {
      leave(before);
    }
  }

  static List<RunningCall> concat(List<RunningCall> outer, List<RunningCall> inner) {
    return outer.isEmpty() ? inner : Stream.concat(outer.stream(), inner.stream()).toList();
  }

  /** A commit without a reply concerns every call that it was made in, not only the innermost. */
  static List<TransactionWatch> watchesOnThread() {
    return ON_THREAD.get().stream().map(RunningCall::transactions).toList();
  }

  public Claim claim() {
    return claim;
  }

  synchronized TransactionWatch transactions() {
    if (transactions == null) {
      transactions = new TransactionWatch(claim);
    }
    return transactions;
  }

  /** Returns whether a database transaction has committed during the work, at any depth. */
  public boolean sawCommit() {
    return transactions().sawCommit();
  }

  /** Returns the fate that the key would have if the call ended in this exception now. */
  public Fate fateAfter(Throwable failure) {
    transactions().workThrew(failure);
    return claim.fateAfter(failure);
  }

  /** Sets what is done if advice further out throws, so that nobody gets the method's result. */
  void whenDropped(Runnable action) {
    whenDropped = action;
  }

  void dropped() {
    reply.callerLeft();
    Optional.ofNullable(whenDropped).ifPresent(Runnable::run);
  }
}
