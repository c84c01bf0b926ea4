package dev.idempotent.faults;

import java.util.Set;

/**
 * One request, and what its client was told.
 *
 * @param request its number, which goes into the ledger if it books the payment
 * @param answer {@link #BOOKED}, {@link #DECLINED}, {@link #NONE}, an error's code or an
 *     exception's name
 * @param bookedBy with {@link #BOOKED}, the request that the response names: this one, or in a
 *     replay an earlier one. For a card payment it is the number of the receipt.
 */
record Exchange(int request, long payment, Mode mode, long sentAt, String answer, int bookedBy) {

  static final String BOOKED = "booked";
  static final String DECLINED = "declined";
  static final String NONE = "no answer";
  static final String UNKNOWN = "outcome_unknown";

  private static final Set<String> DONE = Set.of(BOOKED, "duplicate_request", "result_unavailable");
  private static final Set<String> NOT_BOOKED =
      Set.of(DECLINED, UNKNOWN, "duplicate_request", "request_in_progress", "store_unavailable");

  /** Returns whether the client now believes that the payment is booked. */
  boolean acknowledges() {
    return DONE.contains(answer);
  }

  /** Returns whether the client was told that this request itself booked nothing. */
  boolean denies() {
    return NOT_BOOKED.contains(answer) || (answer.equals(BOOKED) && bookedBy != request);
  }

  boolean endsRetries() {
    return acknowledges() || answer.equals(UNKNOWN);
  }
}
