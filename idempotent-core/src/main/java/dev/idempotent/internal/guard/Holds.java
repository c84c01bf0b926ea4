package dev.idempotent.internal.guard;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The keys that this instance holds, each renewed for as long as its call runs. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed renewal is simply due again.
final class Holds {

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Set<Hold> running = ConcurrentHashMap.newKeySet();
  private final TimedStore store;
  private final Ticker ticker;
  private final GuardListener listener;
  private final Settler settler;

  Holds(TimedStore store, Ticker ticker, GuardListener listener) {
    this.store = store;
    this.ticker = ticker;
    this.listener = listener;
    this.settler = new Settler(store, ticker);
    ticker.add(this::renewDue);
  }

  Hold prepare(Call call, boolean former) {
    return new Hold(call, former, ticker.random());
  }

  /** Claims the distinct keys of one operation's calls in one go, under one owner token. */
  List<Attempt> claimAll(List<Call> calls) {
    long owner = ticker.random();
    List<String> keys = calls.stream().map(Call::key).toList();
    List<@Nullable Change> unwritten = new ArrayList<>(keys.size());
    keys.forEach(key -> unwritten.add(settler.unwritten(key)));
    List<CompletableFuture<Optional<Entry>>> holders =
        store.claimAll(
            keys, owner, calls.get(0).operation().hold(), key -> settler.takeBack(key, owner));
    List<Attempt> attempts = new ArrayList<>(calls.size());
    for (int i = 0; i < calls.size(); i++) {
      Hold hold = new Hold(calls.get(i), false, owner);
      attempts.add(new Attempt(hold, hold.claimed(holders.get(i), unwritten.get(i))));
    }
    return attempts;
  }

  /** A claim that has been sent. Its holder is empty if the key is now held. */
  record Attempt(Hold hold, CompletableFuture<Optional<Entry>> holder) {}

  void forget(String key) {
    // In this order, since a call that ends is unwritten before it stops running.
    running.stream().filter(hold -> hold.call.key().equals(key)).forEach(Hold::leaveIfGone);
    settler.forget(key);
  }

  /** Returns what this instance knows to hold the key, for when the store cannot be asked. */
  @Nullable Entry knownHere(String key) {
    // In this order, since a call that ends is unwritten before it stops running.
    boolean runs = running.stream().anyMatch(hold -> !hold.former && hold.call.key().equals(key));
    Change ended = settler.unwritten(key);
    State state = ended == null ? null : ended.state();
    if (ended != null && state != null) {
      return new Entry(state, ended.owner(), Duration.ZERO, ended.result());
    }
    return runs ? new Entry(State.RUNNING, 0, Duration.ZERO, Receipt.NONE) : null;
  }

  int running() {
    return (int) running.stream().filter(hold -> !hold.former).count();
  }

  /** Returns whether the store has confirmed how each ended call ended. */
  boolean isSettled() {
    return settler.isEmpty();
  }

  private boolean renewDue(long now) {
    List<Hold> due =
        running.stream().filter(hold -> !hold.renewing && now - hold.renewAt >= 0).toList();
    if (!due.isEmpty()) {
      List<CompletableFuture<Boolean>> answers =
          store.updateAll(due.stream().map(Hold::renewal).toList());
      for (int i = 0; i < due.size(); i++) {
        due.get(i).follow(answers.get(i), now);
      }
    }
    return !running.isEmpty();
  }

  /** One attempt to hold one key, under an owner token that the key has not had before. */
  final class Hold {
    private final Call call;
    private final boolean former;
    private final long owner;
    private final long interval;
    private final AtomicBoolean lost = new AtomicBoolean();
    private volatile long renewAt;
    private volatile boolean renewing;
    private volatile boolean ended;
    private volatile boolean restorable = true;

    private Hold(Call call, boolean former, long random) {
      this.call = call;
      this.former = former;

      this.owner = former ? FormerKey.marked(random) : random;
      this.interval = Math.min(call.operation().hold().toNanos(), Operation.SILENCE.toNanos()) / 3;
      this.renewAt = ticker.now() + interval;
    }

    /** Returns empty if the key is now held, else what holds it. */
    CompletableFuture<Optional<Entry>> claim() {
      // Read first: it may be written, and so forgotten, while the claim is on its way.
      Change unwritten = settler.unwritten(call.key());
      return claimed(
          store.claim(
              call.key(),
              owner,
              call.operation().hold(),
              () -> settler.takeBack(call.key(), owner)),
          unwritten);
    }

    private CompletableFuture<Optional<Entry>> claimed(
        CompletableFuture<Optional<Entry>> answer, @Nullable Change unwritten) {
      return answer.thenApply(
          holder -> {
            if (holder.isEmpty()) {
              running.add(this);
              ticker.wake();
            }
            return holder.map(entry -> upToDate(entry, unwritten));
          });
    }

    /** A key that was dropped on purpose must not come back, and one on record need not. */
    void leaveIfGone() {
      restorable = false;
    }

    CompletableFuture<?> end(Fate fate, byte[] receipt) {
      return end(fate, receipt, false);
    }

    /** With {@code recorded}, the database has the outcome, and the store is only its cache. */
    CompletableFuture<?> end(Fate fate, byte[] receipt, boolean recorded) {
      Operation operation = call.operation();
      // Without a lease the claim itself keeps duplicates out for the ttl, so nobody need wait.
      Settler.Urgency urgency =
          recorded
              ? Settler.Urgency.AT_ONCE
              : operation.lease() != null || receipt.length > 0
                  ? Settler.Urgency.AWAITED
                  : Settler.Urgency.NEXT_BATCH;
      if (recorded) {
        leaveIfGone();
      }
      return switch (fate) {
        case DONE -> end(Change.complete(call.key(), owner, operation.ttl(), receipt), urgency);
        case FREE -> end(Change.release(call.key(), owner), Settler.Urgency.AWAITED);
        case UNKNOWN ->
            end(Change.abandon(call.key(), owner, operation.ttl()), Settler.Urgency.AWAITED);
      };
    }

    private CompletableFuture<?> end(Change change, Settler.Urgency urgency) {
      ended = true;
      CompletableFuture<?> written =
          settler.settle(
              change, call.operation().hold(), urgency, () -> restorable, this::reportLost);
      running.remove(this);
      return written;
    }

    /** Not the identity's, so that the same owner tokens give the same order of renewals. */
    @Override
    public int hashCode() {
      return Long.hashCode(owner) ^ call.key().hashCode();
    }

    private Change renewal() {
      return Change.renew(call.key(), owner, call.operation().hold());
    }

    private void follow(CompletableFuture<Boolean> renewal, long sentAt) {
      renewing = true;
      renewal.whenComplete(
          (held, failure) -> {
            if (failure == null && !held && !ended) {
              reportLost();
            }
            renewAt = sentAt + (failure == null ? interval : RETRY_NANOS);
            renewing = lost.get();
          });
    }

    private void reportLost() {
      if (lost.compareAndSet(false, true)) {
        listener.claimLost(call);
      }
    }
  }

  /** A call that has ended here is no longer running, even if the store has yet to hear of it. */
  private static Entry upToDate(Entry entry, @Nullable Change unwritten) {
    State state = unwritten == null ? null : unwritten.state();
    return unwritten != null && state != null && unwritten.owner() == entry.owner()
        ? new Entry(state, entry.owner(), Duration.ZERO, unwritten.result())
        : entry;
  }
}
