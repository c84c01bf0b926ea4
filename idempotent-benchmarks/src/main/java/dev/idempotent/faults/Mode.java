package dev.idempotent.faults;

import java.util.List;

/** How a payment is guarded: one handler of {@link Payments} or {@link CardPayments} each. */
enum Mode {
  DURABLE("`durable`"),
  HEADER("`@IdempotencyKey`, `durable`"),
  REDIS("Redis alone"),
  HAND_WRITTEN("Hand-written"),
  RESUMABLE("`resumable`");

  /** Returns the modes in which a payment is one row of the ledger. */
  static List<Mode> ofOneStep() {
    return List.of(DURABLE, HEADER, REDIS, HAND_WRITTEN);
  }

  final String title;

  Mode(String title) {
    this.title = title;
  }

  boolean isDurable() {
    return this == DURABLE || this == HEADER || this == RESUMABLE;
  }
}
