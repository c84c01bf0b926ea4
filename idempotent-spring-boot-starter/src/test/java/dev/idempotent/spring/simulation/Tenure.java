package dev.idempotent.spring.simulation;

import dev.idempotent.store.State;
import java.time.Duration;

/** One owner's time on one key, as the store lived it. The checker's excuses rest on these. */
final class Tenure {
  enum End {
    RELEASED,
    EXPIRED,
    LOST
  }

  final Request holder;
  final long owner;
  final long from;

  /** Whether its holder cannot know of it: the claim came late, or a failover revived it. */
  final boolean late;

  State state = State.RUNNING;
  long writtenAt;

  /** When it will expire, or when it ended. */
  long until;

  long runningUntil = Scheduler.NEVER;
  End end = End.EXPIRED;

  Tenure(Request holder, long owner, long from, boolean late) {
    this.holder = holder;
    this.owner = owner;
    this.from = from;
    this.late = late;
  }

  void written(State written, long now, Duration life) {
    state = written;
    writtenAt = now;
    // The store counts whole milliseconds.
    until = now - now % Scheduler.MS + life.toNanos();
    runningUntil = written == State.RUNNING ? until : now;
  }

  void ended(End how, long now) {
    end = how;
    until = now;
    runningUntil = Math.min(runningUntil, now);
  }
}
