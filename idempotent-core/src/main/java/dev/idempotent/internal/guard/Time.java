package dev.idempotent.internal.guard;

import java.time.Duration;

/** The clock and the threads that a guard runs on. Tests pass one that they move by hand. */
public interface Time extends AutoCloseable {

  /** Returns the machine's clock, with a new timer thread and a new thread for listeners. */
  static Time system() {
    return new SystemTime();
  }

  /** Reads the clock, as {@link System#nanoTime} does. */
  long nanos();

  /** Returns a random number, for owner tokens. */
  long random();

  /** Runs the task after the delay. Tasks run one at a time, and none of them blocks. */
  void schedule(Runnable task, Duration delay);

  /** Runs a task that may block, away from the scheduled ones. */
  void runAside(Runnable task);

  /** Blocks this thread while the time passes. */
  void sleep(Duration time) throws InterruptedException;

  /** Drops what is scheduled, and whatever is scheduled later. */
  @Override
  void close();
}
