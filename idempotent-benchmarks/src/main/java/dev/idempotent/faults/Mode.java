package dev.idempotent.faults;

/** How a payment is guarded: one handler of {@link Payments} each. */
enum Mode {
  DURABLE("`durable`"),
  HEADER("`@IdempotencyKey`, `durable`"),
  REDIS("Redis alone"),
  HAND_WRITTEN("Hand-written");

  final String title;

  Mode(String title) {
    this.title = title;
  }

  boolean isDurable() {
    return this == DURABLE || this == HEADER;
  }
}
