package dev.idempotent.spring.simulation;

import java.util.ArrayDeque;
import java.util.Deque;

/** A server's capacity. While it is slow, it serves one command at a time, in order of arrival. */
final class Server {
  /** Three guards, each with 128 claims under way beyond those that were answered lately. */
  private static final int BOUNDED_BACKLOG = 600;

  private static final long LONG_WAIT = 500 * Scheduler.MS;

  /** When it was slow, or had a backlog. */
  final Spans busy = new Spans();

  /** When a write waited long behind claims that the guards had sent within their bound. */
  final Spans clogged = new Spans();

  private final Scheduler scheduler;
  private final boolean claimsFirst;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final Deque<Runnable> ahead = new ArrayDeque<>();
  private long slowUntil;
  private long service;
  private boolean serving;
  private int claimsAccepted;
  private int claimsServed;

  Server(Scheduler scheduler, boolean claimsFirst) {
    this.scheduler = scheduler;
    this.claimsFirst = claimsFirst;
  }

  void slowFor(long time, long perCommand) {
    service = perCommand;
    slowUntil = Math.max(slowUntil, scheduler.now() + time);
    busy.add(scheduler.now(), slowUntil + service);
  }

  void accept(boolean isClaim, Runnable command) {
    long since = scheduler.now();
    int claimsBefore = claimsAccepted;
    boolean bounded = claimsBefore - claimsServed <= BOUNDED_BACKLOG;
    claimsAccepted += isClaim ? 1 : 0;
    (isClaim && claimsFirst ? ahead : queue)
        .add(
            () -> {
              if (isClaim) {
                claimsServed++;
              } else if (bounded
                  && claimsServed <= claimsBefore
                  && scheduler.now() - since > LONG_WAIT) {
                clogged.add(since, scheduler.now());
              }
              command.run();
            });
    if (!serving) {
      serve();
    }
  }

  private void serve() {
    serving = true;
    while (!ahead.isEmpty() || !queue.isEmpty()) {
      Runnable next = (ahead.isEmpty() ? queue : ahead).remove();
      if (scheduler.now() < slowUntil) {
        scheduler.after(
            service,
            () -> {
              next.run();
              serve();
            });
        return;
      }
      next.run();
    }
    serving = false;
  }
}
