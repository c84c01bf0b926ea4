package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way from the instances to one server. Each command finds its own, so any may overtake. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are passed on.
final class Network {
  enum Fault {
    DELAY_COMMAND,
    DELAY_REPLY,
    /** The server is frozen, and gets the command when it wakes. */
    HOLD,
    REFUSE,
    DROP_COMMAND,
    DROP_REPLY,
    /** The client gives up, and the command arrives after that. */
    ARRIVE_LATE,
    /** The reply is lost, and the client sends the command again by itself. */
    RESEND,
    /** A copy arrives long after the command. */
    ECHO
  }

  /** What a server does. {@code late} says that its sender no longer waits for it. */
  interface Command<T> {
    CompletableFuture<T> apply(boolean late);
  }

  final Server server;
  private final Scheduler scheduler;
  private final boolean leadsToStore;
  private final List<Window> windows = new ArrayList<>();

  Network(Scheduler scheduler, Server server, boolean leadsToStore) {
    this.scheduler = scheduler;
    this.server = server;
    this.leadsToStore = leadsToStore;
  }

  /** Has the faults hit this share of the commands of one instance, or of all. */
  void disturb(@Nullable Instance only, List<Fault> faults, double share, long time) {
    windows.add(new Window(only, faults, share, scheduler.now() + time));
  }

  <T> CompletableFuture<T> send(
      Instance from, Supplier<String> what, boolean isClaim, Command<T> command) {
    Trip<T> trip = new Trip<>(from, isClaim, command);
    long now = scheduler.now();
    for (Window window : windows) {
      if (now < window.until
          && (window.only == null || window.only.equals(from))
          && scheduler.chance(window.share)) {
        Fault fault = scheduler.oneOf(window.faults);
        long lag =
            switch (fault) {
              case HOLD -> window.until - now;
              case REFUSE -> latency();
              default -> scheduler.between(MS, scheduler.chance(0.5) ? 150 * MS : 1_500 * MS);
            };
        scheduler.trace(
            () -> "FAULT " + fault + " (" + lag / MS + " ms) hits " + from + ": " + what.get());
        if (leadsToStore) {
          from.hits.add(now, now);
          from.trouble.add(now, now + lag);
        }
        trip.suffer(fault, lag);
        return trip.answer;
      }
    }
    trip.deliver(0, 0);
    return trip.answer;
  }

  private long latency() {
    return scheduler.between(MS / 10, MS);
  }

  /** What a client's future fails with. */
  static final class Broken extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Broken(String message) {
      super(message, null, false, false);
    }
  }

  private final class Trip<T> {
    private static final long NO_REPLY = -1;

    final CompletableFuture<T> answer = new CompletableFuture<>();
    private final Instance from;
    private final boolean isClaim;
    private final Command<T> command;
    private boolean replied;

    Trip(Instance from, boolean isClaim, Command<T> command) {
      this.from = from;
      this.isClaim = isClaim;
      this.command = command;
    }

    void suffer(Fault fault, long lag) {
      switch (fault) {
        case DELAY_COMMAND, HOLD -> deliver(lag, 0);
        case DELAY_REPLY -> deliver(0, lag);
        case REFUSE, DROP_COMMAND -> fail(lag);
        case DROP_REPLY -> {
          deliver(0, NO_REPLY);
          fail(lag);
        }
        case ARRIVE_LATE -> {
          deliver(lag, NO_REPLY);
          fail(scheduler.between(0, lag));
        }
        case RESEND -> {
          deliver(0, NO_REPLY);
          deliver(lag, 0);
        }
        case ECHO -> {
          deliver(0, 0);
          deliver(lag, NO_REPLY);
        }
      }
    }

    void deliver(long there, long back) {
      scheduler.after(there + latency(), () -> server.accept(isClaim, () -> serve(back)));
    }

    private void serve(long back) {
      CompletableFuture<T> result = command.apply(replied || answer.isDone());
      if (back != NO_REPLY) {
        replied = true;
        result.whenComplete(
            (value, failure) ->
                from.after(
                    back + latency(),
                    failure == null
                        ? () -> answer.complete(value)
                        : () -> answer.completeExceptionally(failure)));
      }
    }

    private void fail(long delay) {
      from.after(delay, () -> answer.completeExceptionally(new Broken("The connection broke")));
    }
  }

  private record Window(@Nullable Instance only, List<Fault> faults, double share, long until) {}
}
