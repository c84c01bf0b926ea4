package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static dev.idempotent.spring.simulation.Scheduler.SECOND;

import dev.idempotent.spring.simulation.Network.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses what goes wrong in a history. */
final class Faults {
  private static final List<Fault> OF_STORE = List.of(Fault.values());

  /** A database's client never sends a statement twice. */
  private static final List<Fault> OF_DATABASE =
      OF_STORE.stream().filter(fault -> fault != Fault.RESEND && fault != Fault.ECHO).toList();

  private final World world;
  private final Scheduler scheduler;

  Faults(World world) {
    this.world = world;
    this.scheduler = world.scheduler;
  }

  void plan(long span) {
    for (long left = scheduler.between(0, 5); left > 0; left--) {
      scheduler.after(scheduler.between(0, span), this::strike);
    }
    if (scheduler.chance(0.2)) {
      world.store.network.disturb(null, OF_STORE, 0.1, span);
    }
    if (scheduler.chance(0.4)) {
      world.database.network.disturb(null, OF_DATABASE, 0.1, span);
    }
    if (scheduler.chance(0.03)) {
      scheduler.after(scheduler.between(0, span / 2), this::overload);
    }
  }

  /** Strikes a call at its weakest, which a fault at a random time seldom does. */
  void aimAt(Request request) {
    scheduler.after(
        scheduler.between(0, request.duration + 10 * MS),
        () -> {
          switch (scheduler.random.nextInt(4)) {
            case 0 -> world.kill(request.instance);
            case 1 -> request.instance.freeze(length());
            case 2 -> world.store.lose(request.key);
            default -> disturb(request.instance);
          }
          // A rival comes at once, or just as the claim expires.
          long wait = scheduler.chance(0.5) ? 0 : Math.min(request.hold(), 2 * SECOND);
          scheduler.after(wait + scheduler.between(0, 20 * MS), () -> world.call(request.key));
        });
  }

  private void strike() {
    Instance victim = world.anyInstance();
    switch (scheduler.random.nextInt(11)) {
      case 0 -> world.kill(victim);
      case 1 -> victim.freeze(length());
      case 2 -> world.keys.forEach(world.store::lose);
      case 5 -> {
        long lag = length();
        world.keys.forEach(key -> world.store.failOver(key, lag));
      }
      case 3 -> {
        long time = length();
        scheduler.trace(() -> "FAULT the store is full for " + time / MS + " ms");
        world.store.full.add(scheduler.now(), scheduler.now() + time);
      }
      case 4 -> {
        scheduler.trace(() -> "FAULT the database is slow");
        world.database.network.server.slowFor(length(), 20 * MS);
      }
      default -> disturb(scheduler.chance(0.5) ? victim : null);
    }
  }

  private void disturb(@Nullable Instance only) {
    boolean ofDatabase = world.operation.isRecorded() && scheduler.chance(0.5);
    List<Fault> all = ofDatabase ? OF_DATABASE : OF_STORE;
    (ofDatabase ? world.database.network : world.store.network)
        .disturb(
            only,
            scheduler.chance(0.5) ? all : List.of(scheduler.oneOf(all)),
            scheduler.chance(0.5) ? 1 : 0.3,
            length());
  }

  private long length() {
    return scheduler.between(10 * MS, scheduler.chance(0.4) ? 400 * MS : 2_500 * MS);
  }

  /** Offers the store more claims than it can serve, for longer than a lease. */
  private void overload() {
    // Each guard lets 128 claims through however slow the store is, so only a fast store can stand
    // a large excess. Such a history is costly, and therefore rare.
    boolean fast = scheduler.chance(0.1);
    long service = fast ? MS : 20 * MS;
    long time = scheduler.between(SECOND, 2 * SECOND);
    long end = scheduler.now() + time;

    scheduler.trace(() -> "FAULT the store is overloaded for " + time / MS + " ms");
    world.store.network.server.slowFor(time, service);
    if (!fast && scheduler.chance(0.5)) {
      for (int client = 0; client < 4; client++) {
        callUntil(end);
      }
    } else {
      long pause = (long) (service / (fast ? 4 : 1.7));
      for (long at = 0; at < time; at += pause) {
        scheduler.after(at, () -> world.callFresh(() -> {}));
      }
    }
  }

  /** A client that sends its next call once it has an answer. */
  private void callUntil(long end) {
    if (scheduler.now() < end) {
      world.callFresh(() -> scheduler.after(5 * MS, () -> callUntil(end)));
    }
  }
}
