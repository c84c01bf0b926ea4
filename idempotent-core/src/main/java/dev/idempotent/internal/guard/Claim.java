package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The right to run one call. It is renewed until {@link #end} is called, which must happen exactly
 * once. Meanwhile it collects {@link Fact}s, from any thread.
 */
public final class Claim implements Admission {

  private static final AtomicLong CALLS = new AtomicLong();

  private final Call call;
  private final Holds.@Nullable Hold hold;
  private final @Nullable FormerHolds formers;
  private final Answers answers;
  private final long number = CALLS.incrementAndGet();
  private final Set<Fact> known = EnumSet.noneOf(Fact.class);
  private volatile @Nullable Entry found;
  private volatile @Nullable Function<byte[], CompletableFuture<?>> receiptCopy;

  /** Without a hold, the call runs unguarded. */
  Claim(Call call, Holds.@Nullable Hold hold, @Nullable FormerHolds formers, Answers answers) {
    this.formers = formers;
    this.call = call;
    this.hold = hold;
    this.answers = answers;
  }

  public Call call() {
    return call;
  }

  /** Adds to what is known of the call. */
  public synchronized void learn(Fact fact) {
    known.add(fact);
  }

  /**
   * Says that a record more lasting than the store has this key already. The work must not run, and
   * however the call ends, it is answered as a duplicate of that one.
   */
  public void found(Entry earlier) {
    found = earlier;
    learn(
        switch (earlier.state()) {
          case DONE -> Fact.FOUND_DONE;
          case UNKNOWN -> Fact.FOUND_UNKNOWN;
          case RUNNING -> Fact.FOUND_RUNNING;
        });
  }

  /** Keeps the end of this call from writing its key again, should that be gone by then. */
  public void leaveIfGone() {
    if (hold != null) {
      hold.leaveIfGone();
    }
  }

  /** Returns whether {@link #found} was told of an earlier call. */
  public boolean isDuplicate() {
    return found != null;
  }

  /** Keeps the calls around this one from taking the exception for "my work was done before". */
  public void disown(Throwable failure) {
    OwnDuplicates.take(failure, number);
  }

  /** Has the receipt written to {@code copy} too, if the key completes. That write may fail. */
  public void copyReceiptTo(Function<byte[], CompletableFuture<?>> copy) {
    receiptCopy = copy;
  }

  /** Returns the fate that the key would have if the call ended in this exception now. */
  public Fate fateAfter(Throwable failure) {
    Set<Fact> facts = known();
    meaningOf(failure).ifPresent(facts::add);
    return Fate.of(facts, call.operation());
  }

  /**
   * Settles the key, and gives the caller's answer. The future never fails, and ends within the
   * store's time-out: what could not be written by then is retried. Work that succeeded in its
   * caller's transaction is answered at once, and its key is settled when that transaction ends.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The transaction waits for what it is given.
  public CompletableFuture<Answer> end(Ending ending) {
    Entry earlier = found;
    if (earlier != null) {
      return write(fate(), earlier.result()).thenApply(written -> answers.duplicate(earlier, null));
    }
    Throwable failure = ending.failure();
    if (failure != null && ending.kind() == Ending.Kind.THREW) {
      return threw(failure, ending);
    }
    if (ending.kind() == Ending.Kind.UNSEEN) {
      learn(Fact.MAY_HAVE_HAPPENED);
    } else if (ending.kind() != Ending.Kind.NEVER_STARTED) {
      learn(Fact.RETURNED);
    }
    if (ending.kind() == Ending.Kind.RETURNED && call.isFailure(ending.result())) {
      learn(Fact.RETURNED_FAILURE);
    }
    if (fate() != Fate.DONE) {
      return settle(Receipt.NONE, ending);
    }
    byte[] receipt = call.receiptFor(ending.stored());
    boolean leftToCaller =
        (!known().contains(Fact.COMMITTED) || call.transaction().outlastsCommit())
            && call.transaction()
                .enlist(
                    call.key(),
                    receipt,
                    fact -> {
                      learn(fact);
                      return settle(receipt, ending).thenAccept(Answer::discard);
                    });
    return leftToCaller ? completedFuture(answers.provisional(ending)) : settle(receipt, ending);
  }

  private CompletableFuture<Answer> threw(Throwable failure, Ending ending) {
    // Taken whatever this key's fate is, or the call around this one would take it.
    boolean ownDuplicate = OwnDuplicates.take(failure, number);
    // Once the key is bound to be done, as after a commit, the call is no duplicate.
    if (fate() != Fate.DONE) {
      if (call.operation().meansDuplicate(failure)) {
        learn(Fact.ALREADY_DONE);
        return write(fate(), Receipt.NONE)
            .thenApply(written -> answers.duplicate(done(Receipt.NONE), failure));
      }
      if (ownDuplicate) {
        learn(Fact.ALREADY_DONE);
        return write(fate(), Receipt.NONE)
            .thenApply(written -> answer(Outcome.DUPLICATE_REQUEST, ending));
      }
    }
    meaningOf(failure).ifPresent(this::learn);
    return settle(fate() == Fate.DONE ? call.receiptFor(ending.stored()) : Receipt.NONE, ending);
  }

  private Optional<Fact> meaningOf(Throwable failure) {
    if (call.operation().meansDuplicate(failure)) {
      return Optional.of(Fact.ALREADY_DONE);
    }
    return call.operation().keepsKeyOn(failure)
        ? Optional.of(Fact.MAY_HAVE_HAPPENED)
        : Optional.empty();
  }

  private CompletableFuture<Answer> settle(byte[] receipt, Ending ending) {
    Fate fate = fate();
    CompletableFuture<?> written = write(fate, receipt);
    Function<byte[], CompletableFuture<?>> copy = receiptCopy;
    if (copy != null && fate == Fate.DONE) {
      written = CompletableFuture.allOf(written, copy.apply(receipt).exceptionally(lost -> null));
    }
    Outcome outcome =
        switch (fate) {
          case DONE -> Outcome.COMPLETED;
          case FREE -> Outcome.RELEASED;
          case UNKNOWN -> Outcome.ABANDONED;
        };
    return written.thenApply(done -> answer(outcome, ending));
  }

  private Answer answer(Outcome outcome, Ending ending) {
    return answers.end(
        hold == null || (formers != null && formers.failed()) ? Outcome.UNGUARDED : outcome,
        ending::get);
  }

  private CompletableFuture<?> write(Fate fate, byte[] receipt) {
    if (hold == null) {
      return completedFuture(null);
    }
    boolean recorded =
        call.operation().resumable()
            || (call.operation().durable() && known().contains(Fact.COMMITTED));
    CompletableFuture<?> own =
        hold.end(fate, formers == null ? receipt : formers.namedIn(receipt), recorded);
    return formers == null ? own : CompletableFuture.allOf(own, formers.end(fate, receipt));
  }

  private synchronized Fate fate() {
    return Fate.of(known, call.operation());
  }

  private synchronized Set<Fact> known() {
    return EnumSet.copyOf(known);
  }

  static Entry done(byte[] receipt) {
    return new Entry(State.DONE, 0, Duration.ZERO, receipt);
  }
}
