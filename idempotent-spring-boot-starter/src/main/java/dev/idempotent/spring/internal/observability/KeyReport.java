package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Ledger;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * What holds a key, without what is stored in it.
 *
 * @param key the whole stored key
 * @param state free, in_progress, unfinished, done or outcome_unknown
 * @param silentFor for a call that has not ended, the time since it last renewed its claim
 * @param freed whether this request dropped the key; the rest then tells how it was before
 * @param markedDone the same for a request to mark it done, else null
 * @param erased the same for a request to erase its result, else null
 */
record KeyReport(
    String key,
    String state,
    @Nullable String silentFor,
    boolean freed,
    @Nullable Boolean markedDone,
    @Nullable Boolean erased)
    implements OperationResponseBody {

  static final String FREE = "free";
  static final String UNFINISHED = "unfinished";
  static final String IN_PROGRESS = "in_progress";

  /** Judges a holder by its silence alone. */
  private static final Operation WITHOUT_LEASE =
      Operation.builder("any", Duration.ofDays(1)).build();

  static KeyReport of(String key, Optional<Entry> holder) {
    return holder
        .map(
            entry ->
                new KeyReport(
                    key,
                    state(entry),
                    entry.state() == State.RUNNING && !entry.equals(Ledger.UNFINISHED)
                        ? entry.silence().toString()
                        : null,
                    false,
                    null,
                    null))
        .orElseGet(() -> new KeyReport(key, FREE, null, false, null, null));
  }

  KeyReport after(boolean wasFreed, @Nullable Boolean wasMarked, @Nullable Boolean wasErased) {
    return new KeyReport(key, state, silentFor, wasFreed, wasMarked, wasErased);
  }

  private static String state(Entry holder) {
    if (holder.equals(Ledger.UNFINISHED)) {
      return UNFINISHED;
    }
    if (holder.state() == State.DONE) {
      return "done";
    }
    return WITHOUT_LEASE.isInProgress(holder) ? IN_PROGRESS : "outcome_unknown";
  }
}
