package dev.idempotent.internal.guard;

import dev.idempotent.OnDuplicate;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Answer} of one call, for each way in which that call can end. */
final class Answers {

  private final Call call;
  private final Consumer<Outcome> started;
  private final Listeners listeners;
  private volatile @Nullable FormerKey foundUnder;

  /** Tells the listeners that the call has started. */
  Answers(Call call, Listeners listeners) {
    this.call = call;
    this.started = listeners.started(call);
    this.listeners = listeners;
  }

  /** Has the log name the key that stands in the way, which a person may have to free. */
  Answers foundUnder(@Nullable FormerKey former) {
    // One that is not written may hold a secret.
    foundUnder = former == null || former.kind() == FormerKey.Kind.UNWRITTEN ? null : former;
    return this;
  }

  /** Answers a call whose key is taken; {@code cause} is how the method found out, if it did. */
  Answer duplicate(Entry holder, @Nullable Throwable cause) {
    Replay replay = call.replay();
    Receipt receipt =
        replay == null || holder.state() == State.UNKNOWN ? null : Receipt.parse(holder.result());
    boolean otherCaller = receipt != null && !call.isFromCallerOf(receipt);
    if (otherCaller && holder.state() == State.DONE) {
      return refuse(Outcome.DUPLICATE_REQUEST, ErrorCode.DUPLICATE_REQUEST, cause);
    }
    if (otherCaller || (receipt != null && !call.isRequestOf(receipt))) {
      return refuse(Outcome.KEY_REUSED, ErrorCode.KEY_REUSED, cause);
    }
    if (call.operation().isInProgress(holder)) {
      return refuse(Outcome.REQUEST_IN_PROGRESS, ErrorCode.REQUEST_IN_PROGRESS, cause);
    }
    if (holder.state() != State.DONE) {
      return refuse(Outcome.OUTCOME_UNKNOWN, ErrorCode.OUTCOME_UNKNOWN, cause);
    }
    if (replay != null
        && (!call.operation().resumable()
            || call.operation().onDuplicate() == OnDuplicate.REPLAY)) {
      return replay(replay, receipt, cause);
    }
    return call.operation().onDuplicate() == OnDuplicate.SKIP
        ? end(Outcome.SKIPPED, () -> null)
        : refuse(Outcome.DUPLICATE_REQUEST, ErrorCode.DUPLICATE_REQUEST, cause);
  }

  private Answer replay(Replay replay, @Nullable Receipt receipt, @Nullable Throwable cause) {
    byte[] body = receipt == null ? null : receipt.body();
    if (body == null) {
      return refuse(Outcome.RESULT_UNAVAILABLE, ErrorCode.RESULT_UNAVAILABLE, cause);
    }
    return end(
        Outcome.REPLAYED,
        () -> {
          try {
            return replay.codec().decode(body);
          } catch (Exception unreadable) {
            throw ErrorCode.isRefusal(unreadable)
                ? unreadable
                : call.wording().error(ErrorCode.RESULT_UNAVAILABLE, unreadable);
          }
        });
  }

  Answer storeUnavailable(Throwable cause) {
    return refuse(Outcome.STORE_UNAVAILABLE, ErrorCode.STORE_UNAVAILABLE, Causes.unwrap(cause));
  }

  private Answer refuse(Outcome outcome, ErrorCode code, @Nullable Throwable cause) {
    return end(
        outcome,
        () -> {
          throw call.wording().error(code, cause);
        });
  }

  Answer end(Outcome outcome, Answer.Content content) {
    return new Answer(outcome, content, this::report, listeners::later);
  }

  private void report(Outcome outcome) {
    started.accept(outcome);
    if (outcome != Outcome.COMPLETED && outcome != Outcome.RELEASED) {
      FormerKey former = foundUnder;
      listeners.endedUnusually(former == null ? call : call.under(former), outcome);
    }
  }

  /** Answers a call whose outcome the listeners hear of later, when its transaction has ended. */
  Answer provisional(Ending ending) {
    return new Answer(Outcome.COMPLETED, ending::get, outcome -> {}, listeners::later);
  }
}
