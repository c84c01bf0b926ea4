package dev.idempotent.internal.guard;

import static dev.idempotent.internal.guard.Fact.ALREADY_DONE;
import static dev.idempotent.internal.guard.Fact.CALLER_ROLLED_BACK;
import static dev.idempotent.internal.guard.Fact.COMMITTED;
import static dev.idempotent.internal.guard.Fact.COMMIT_LOST;
import static dev.idempotent.internal.guard.Fact.ERROR_IS_FINAL;
import static dev.idempotent.internal.guard.Fact.FOUND_DONE;
import static dev.idempotent.internal.guard.Fact.FOUND_RUNNING;
import static dev.idempotent.internal.guard.Fact.FOUND_UNKNOWN;
import static dev.idempotent.internal.guard.Fact.IN_DOUBT;
import static dev.idempotent.internal.guard.Fact.JOINED;
import static dev.idempotent.internal.guard.Fact.MAY_HAVE_HAPPENED;
import static dev.idempotent.internal.guard.Fact.RETURNED;
import static dev.idempotent.internal.guard.Fact.RETURNED_FAILURE;
import static dev.idempotent.internal.guard.Fact.ROLLED_BACK;

import java.util.Set;

/** What becomes of a key when its call ends. */
public enum Fate {
  /** Duplicates are turned away, skipped or replayed until the ttl ends. */
  DONE,
  /** A retry runs. */
  FREE,
  /** Retries get {@code outcome_unknown} until the ttl ends or a person decides. */
  UNKNOWN;

  /** Decides a key's fate. No other code does. */
  static Fate of(Set<Fact> known, Operation operation) {
    Fate fate = of(known, operation.isRecorded());
    // Steps can be taken up again wherever they stopped, so doubt need not keep a retry out.
    return fate == UNKNOWN && operation.resumable() && !known.contains(FOUND_UNKNOWN) ? FREE : fate;
  }

  /**
   * The first rule that applies wins.
   *
   * @param durable whether a retry can ask the database, whose row shares the work's transaction.
   *     Such a key can be freed in doubt.
   */
  static Fate of(Set<Fact> known, boolean durable) {
    if (known.contains(FOUND_DONE)) {
      return DONE;
    }
    if (known.contains(FOUND_UNKNOWN)) {
      return UNKNOWN;
    }
    if (known.contains(FOUND_RUNNING)) {
      return FREE;
    }

    boolean failed = known.contains(RETURNED_FAILURE);
    boolean succeeded = known.contains(RETURNED) && !failed;
    // A commit stands whatever is thrown after it. A durable retry finds the result in the row.
    if (known.contains(COMMITTED) && (succeeded || (!failed && !durable))) {
      return DONE;
    }
    if (known.contains(ALREADY_DONE)) {
      return DONE;
    }
    if (known.contains(MAY_HAVE_HAPPENED)) {
      return UNKNOWN;
    }

    boolean undone =
        known.contains(CALLER_ROLLED_BACK)
            || (known.contains(ROLLED_BACK) && !known.contains(JOINED));
    if (succeeded && !undone && !known.contains(IN_DOUBT)) {
      return DONE;
    }
    if (!durable && (known.contains(COMMIT_LOST) || (succeeded && !undone))) {
      return UNKNOWN;
    }
    return known.contains(ERROR_IS_FINAL) && !failed ? DONE : FREE;
  }
}
