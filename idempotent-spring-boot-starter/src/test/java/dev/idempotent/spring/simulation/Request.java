package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.NEVER;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of a guarded method, and what really became of it. */
final class Request {
  /** What its work has done. */
  enum Effect {
    DONE,
    NONE,
    MAYBE
  }

  final int number;
  final Instance instance;
  final Operation operation;
  final String key;
  final long sentAt;

  /** Its arguments, as they are compared. */
  String asks = "usual";

  Script script = Script.RETURNS;
  long duration;
  boolean isRecovery;
  List<Request> batch = List.of();

  /** Whether the guard has decided on it. */
  boolean decided;

  /** What the reply to its last claim showed: its own tenure, or another's. */
  @Nullable Tenure found;

  /** Whether the last that the store has said of its key is that another call has it. */
  boolean toldTaken;

  boolean metAnother;
  boolean lostDatabase;
  boolean reportedLost;
  long startedAt = NEVER;
  long endedAt = NEVER;
  long answeredAt = NEVER;

  /** Null until its work has ended. */
  @Nullable Effect effect;

  @Nullable Object result;
  @Nullable Outcome outcome;

  @SuppressWarnings("StringOperationCanBeSimplified") // The store knows a request by this copy.
  Request(int number, Instance instance, Operation operation, String key, long sentAt) {
    this.number = number;
    this.instance = instance;
    this.operation = operation;
    this.key = new String(key);
    this.sentAt = sentAt;
  }

  boolean hasRun() {
    return startedAt != NEVER;
  }

  /** Returns the tenure that let it run; null if it ran unguarded. */
  @Nullable Tenure admitting() {
    return found != null && found.holder.equals(this) ? found : null;
  }

  /** How long its claim must live without a renewal. */
  long hold() {
    return Objects.requireNonNullElse(operation.lease(), operation.ttl()).toNanos();
  }

  @Override
  public String toString() {
    return (isRecovery ? "recovery#" : "#") + number + "(" + key + " on " + instance + ")";
  }
}
