package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotentCall;
import dev.idempotent.IdempotentOperation.Block;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Fate;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.thread.OnThread;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.spring.internal.tx.TransactionWatch;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A call from its claim to its end. The code inside it finds it through {@link IdempotentCall#find}
 * on a thread, and under that interface as the key in Reactor's context.
 */
public final class RunningCall implements IdempotentCall {

  final Claim claim;
  final Reply reply;
  private @Nullable TransactionWatch transactions;
  private volatile @Nullable Runnable whenDropped;
  private volatile Resumption.@Nullable Steps steps;
  private volatile boolean ended;

  public RunningCall(Claim claim, Reply reply) {
    this.claim = claim;
    this.reply = reply;
  }

  /** Returns the calls whose work runs on this thread, the outermost first. */
  @SuppressWarnings("unchecked") // Only this class sets them.
  static List<RunningCall> onThread() {
    return (List<RunningCall>) OnThread.CALLS.get();
  }

  /**
   * Says that these calls' work now runs on this thread, and returns what to give {@link #leave}.
   */
  public static List<RunningCall> enter(List<RunningCall> calls) {
    List<RunningCall> before = onThread();
    OnThread.CALLS.set(concat(before, calls));
    return before;
  }

  public static void leave(List<RunningCall> before) {
    OnThread.CALLS.set(before);
  }

  /** Runs work as part of this call, on this thread. */
  public <E extends Throwable> @Nullable Object within(Part<E> work) throws E {
    List<RunningCall> before = enter(List.of(this));
    try {
      return work.run();
    } finally {
      leave(before);
    }
  }

  static List<RunningCall> concat(List<RunningCall> outer, List<RunningCall> inner) {
    return outer.isEmpty() ? inner : Stream.concat(outer.stream(), inner.stream()).toList();
  }

  /** A commit without a reply concerns every call that it was made in, not only the innermost. */
  static List<TransactionWatch> watchesOnThread() {
    return onThread().stream().map(RunningCall::transactions).toList();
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

  /** Gives a resumable call its steps, anew each time that retrying advice runs its method. */
  public void resume(Resumption.Steps attempt) {
    steps = attempt;
  }

  /** Refuses further steps from now on, and returns those of the call. */
  Resumption.@Nullable Steps end() {
    ended = true;
    return steps;
  }

  @Override
  public String key() {
    Resumption.Steps attempt = steps;
    return attempt == null ? claim.call().key() : attempt.key();
  }

  @Override
  public String keyFor(String label) {
    requireRunning();
    Assert.hasText(label, "The label of a key must not be blank");
    return Keys.derived(key(), label);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T step(
      String name, Type type, Block<T, E> work) throws E {
    return RunningCall.<T, E>typed(() -> steps().local(name, type, () -> within(work::run)));
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T remoteStep(
      String name, Type type, RemoteBlock<T, E> work) throws E {
    return RunningCall.<T, E>typed(
        () -> steps().remote(name, type, () -> withKey(keyFor(name), work)));
  }

  private @Nullable Object withKey(String key, RemoteBlock<?, ?> work) throws Exception {
    String before = OnThread.REMOTE_KEY.get();
    OnThread.REMOTE_KEY.set(key);
    try {
      return within(() -> work.run(key));
    } finally {
      OnThread.REMOTE_KEY.set(before);
    }
  }

  @Override
  @SuppressWarnings("unchecked") // It was read as that type.
  public <T> Optional<T> resultOf(String name, Type type) {
    return Optional.ofNullable((T) steps().resultOf(name, type));
  }

  private Resumption.Steps steps() {
    requireRunning();
    Resumption.Steps attempt = steps;
    if (attempt == null) {
      throw new IllegalStateException(
          "The operation "
              + claim.call().operation().name()
              + " cannot have steps. Give its annotation or rule a name and resumable = true; in a guarded method that a resumable one calls, use the handle of that one.");
    }
    return attempt;
  }

  private void requireRunning() {
    if (ended) {
      throw new IllegalStateException(
          "The call "
              + key()
              + " has ended and holds its key no more; have the method wait for the work that uses its handle");
    }
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway",
    "TypeParameterUnusedInFormals"
  }) // Results and checked exceptions are the work's own.
  private static <T extends @Nullable Object, E extends Exception> T typed(Callable<?> step)
      throws E {
    try {
      return (T) step.call();
    } catch (Exception failure) {
      throw (E) failure;
    }
  }

  /** A part of a call's work. */
  @FunctionalInterface
  public interface Part<E extends Throwable> {
    @Nullable Object run() throws E;
  }
}
