package dev.idempotent.faults;

/** What the checker can say of a payment. */
enum Finding {
  TWICE("Booked twice while Redis kept its data"),
  TWICE_AFTER_FAILOVER("Booked twice across a failover"),
  TWICE_AFTER_EMPTY_RESTART("Booked twice across a restart that emptied Redis"),
  MISSING("Acknowledged, but not in the ledger"),
  DENIED("Booked by a request that was refused"),
  UNKNOWN("Ended as `outcome_unknown`"),
  UNDECIDED("No final answer");

  final String title;

  Finding(String title) {
    this.title = title;
  }

  /** The hand-written aspect is held to what we promise for Redis alone. */
  boolean breaksPromiseOf(Mode mode) {
    return mode.isDurable() || this == TWICE || this == MISSING || this == DENIED;
  }
}
