package dev.idempotent.spring.simulation;

import java.util.ArrayDeque;
import java.util.Deque;

/** A server's capacity. While it is slow, it serves one command at a time, in order of arrival. */
final class Server {

  /** When it was slow, or had a backlog. */
  final Spans busy = new Spans();

  private final Scheduler scheduler;
  private final boolean claimsFirst;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final Deque<Runnable> ahead = new ArrayDeque<>();
  private long slowUntil;
  private long service;
  private boolean serving;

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
    (isClaim && claimsFirst ? ahead : queue).add(command);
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
