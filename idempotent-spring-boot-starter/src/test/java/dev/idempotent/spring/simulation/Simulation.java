package dev.idempotent.spring.simulation;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.steps.Attempts;
import java.util.EnumMap;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Plays histories by their seeds. While it is open, an error in the guard's log is a violation. */
final class Simulation extends Handler implements AutoCloseable {
  private final Logger guardLog = Logger.getLogger(Guard.class.getPackageName());
  private final ch.qos.logback.classic.Logger stepsLog =
      (ch.qos.logback.classic.Logger)
          org.slf4j.LoggerFactory.getLogger(Attempts.class.getPackageName());
  private final long thread = Thread.currentThread().getId();
  private final Bug bug;
  private @Nullable Scheduler playing;

  Simulation(Bug bug) {
    this.bug = bug;
    guardLog.addHandler(this);
    guardLog.setUseParentHandlers(false);
    stepsLog.setLevel(ch.qos.logback.classic.Level.OFF);
  }

  Scheduler play(long seed, boolean traced) {
    World world = new World(seed, bug, traced);
    playing = world.scheduler;
    try {
      world.play();
    } catch (RuntimeException crash) {
      world.scheduler.violated("Crashed: " + crash + " at " + crash.getStackTrace()[0]);
    }
    return world.scheduler;
  }

  /** Fails at the first violation; else returns how many histories reached each state. */
  Map<Sight, Integer> check(long firstSeed, long histories) {
    Map<Sight, Integer> reached = new EnumMap<>(Sight.class);
    for (Sight sight : Sight.values()) {
      reached.put(sight, 0);
    }
    for (long seed = firstSeed; seed < firstSeed + histories; seed++) {
      Scheduler history = play(seed, false);
      if (history.violation() != null) {
        throw new AssertionError(
            "%s%nSeed %d. To run it again: scripts/test-long simulation %d 1%n%s"
                .formatted(history.violation(), seed, seed, play(seed, true).trace()));
      }
      history.sights.forEach(sight -> reached.merge(sight, 1, Integer::sum));
    }
    return reached;
  }

  @Override
  public void publish(LogRecord line) {
    if (playing != null
        && line.getLongThreadID() == thread
        && line.getLevel().equals(java.util.logging.Level.SEVERE)) {
      playing.violated("The guard logged an error: " + line.getMessage() + ": " + line.getThrown());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    guardLog.removeHandler(this);
    guardLog.setUseParentHandlers(true);
    stepsLog.setLevel(null);
  }
}
