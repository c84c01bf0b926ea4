package dev.idempotent.spring.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One history's clock, chance and events. Time is in nanoseconds, and jumps to the next event. */
final class Scheduler {
  static final long MS = 1_000_000;
  static final long SECOND = 1_000 * MS;
  static final long NEVER = Long.MAX_VALUE / 2;

  final SplittableRandom random;
  final Set<Sight> sights = EnumSet.noneOf(Sight.class);
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final @Nullable StringBuilder trace;
  private @Nullable String violation;
  private long now;
  private long scheduled;

  Scheduler(long seed, boolean traced) {
    this.random = new SplittableRandom(seed);
    this.trace = traced ? new StringBuilder() : null;
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable task) {
    events.add(new Event(now + delay, scheduled++, task));
  }

  /** Runs events until none is left, one is a violation, or the limit has passed. */
  boolean runToRest(long limit) {
    long end = now + limit;
    while (violation == null && !events.isEmpty() && events.peek().at <= end) {
      Event next = events.remove();
      now = next.at;
      next.task.run();
    }
    return events.isEmpty();
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void saw(Sight sight) {
    sights.add(sight);
  }

  /** Lines are worded only when asked for: a failed seed is run again for its trace. */
  void trace(Supplier<String> line) {
    if (trace != null && violation == null) {
      trace.append(String.format(Locale.ROOT, "%10.1f ms  %s%n", (double) now / MS, line.get()));
    }
  }

  String trace() {
    return String.valueOf(trace);
  }

  /** Ends the history. It does not throw, since the guard's futures would swallow that. */
  void violated(String promise) {
    trace(() -> "VIOLATION: " + promise);
    if (violation == null) {
      violation = promise;
    }
  }

  @Nullable String violation() {
    return violation;
  }

  private record Event(long at, long order, Runnable task) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }
}
