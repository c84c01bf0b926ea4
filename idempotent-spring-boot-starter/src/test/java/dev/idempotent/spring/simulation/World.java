package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static dev.idempotent.spring.simulation.Scheduler.SECOND;
import static java.util.Objects.requireNonNull;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.OperationRow.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One history: a few instances call one operation under faults, and then without. */
final class World {
  /** The guards' {@code store-timeout}. */
  static final long TIMEOUT = 200 * MS;

  private static final Operation OTHER = Operation.builder("other", Duration.ofMinutes(1)).build();

  final Scheduler scheduler;
  final Bug bug;
  final SimulatedStore store;
  final SimulatedDatabase database;
  final StepChecker steps;
  final Checker checker;
  final DurableMethod durable;
  final Operation operation;
  final Payment.Plan plan;
  final List<String> keys;
  private final Faults faults;
  private final boolean batches;
  private final List<Callers> alive = new ArrayList<>();
  private int instances;
  private int requests;

  World(long seed, Bug bug, boolean traced) {
    this.scheduler = new Scheduler(seed, traced);
    this.bug = bug;
    this.store = new SimulatedStore(scheduler, bug);
    this.database = new SimulatedDatabase(scheduler, bug);
    this.steps = new StepChecker(scheduler, database);
    this.checker = new Checker(scheduler, store, steps);
    this.durable = new DurableMethod(scheduler, database, checker);
    this.operation = anyOperation(scheduler);
    this.plan =
        new Payment.Plan(scheduler.chance(0.7), scheduler.chance(0.2), scheduler.chance(0.4));
    this.keys =
        List.of("a", "b", "c")
            .subList(0, (int) scheduler.between(1, operation.resumable() ? 2 : 3));
    this.batches = scheduler.chance(0.7);
    this.faults = new Faults(this);
  }

  private static Operation anyOperation(Scheduler scheduler) {
    Operation.Builder builder =
        Operation.builder("pay", Duration.ofSeconds(scheduler.oneOf(List.of(2, 5, 60))))
            .onDuplicate(
                scheduler.oneOf(List.of(OnDuplicate.REJECT, OnDuplicate.SKIP, OnDuplicate.REPLAY)));
    Duration lease = Duration.ofMillis(scheduler.chance(0.7) ? 1_000 : 1_500);
    switch (scheduler.random.nextInt(4)) {
      case 0 -> builder.keepOn(List.of(Script.Doubt.class));
      case 1 -> builder.keepOn(List.of(Script.Doubt.class)).lease(lease);
      case 2 -> builder.lease(lease).durable(true);
      default -> builder.lease(lease).resumable(true);
    }
    if (scheduler.chance(0.3)) {
      builder.waitFor(Duration.ofMillis(scheduler.between(50, 800)));
    }
    return builder.proceedOnStoreFailure(scheduler.chance(0.2)).build();
  }

  /** Plays the history, up to its first violation. */
  Scheduler play() {
    scheduler.trace(() -> operation + (operation.resumable() ? ", " + plan : ""));
    for (long left = scheduler.between(2, 3); left > 0; left--) {
      boot();
    }
    long span = scheduler.between(200 * MS, 2_500 * MS);
    faults.plan(span);
    for (long left = scheduler.between(2, 7); left > 0; left--) {
      scheduler.after(scheduler.between(0, span), () -> call(scheduler.oneOf(keys)));
    }
    rest(0, "calls under faults", () -> {});
    rest(0, "a retry of each key", () -> keys.forEach(this::retry));
    // No fault lasts longer, and the guards have had their two seconds.
    rest(5 * SECOND, "a fresh call on each instance", () -> alive.forEach(this::expectServed));
    if (operation.resumable()) {
      rest(0, "recovery", () -> keys.forEach(key -> recover(anyCallers(), key)));
      keys.forEach(key -> steps.atRest(key, true));
    }
    rest(26 * SECOND, "a retry after the lease", () -> keys.forEach(this::retry));
    rest(61 * SECOND, "a retry after the ttl", () -> keys.forEach(this::expectEnd));
    return scheduler;
  }

  private void rest(long pause, String phase, Runnable begin) {
    scheduler.after(
        pause,
        () -> {
          scheduler.trace(() -> "--- " + phase);
          begin.run();
        });
    if (!scheduler.runToRest(pause + 20 * SECOND)) {
      scheduler.violated("The guards never come to rest");
    }
    checker.atRest();
    for (Callers each : alive) {
      if (each.guard.running() > 0) {
        scheduler.violated("A claim outlives its call on " + each.instance);
      }
    }
    if (operation.resumable()) {
      keys.forEach(key -> steps.atRest(key, false));
    }
  }

  private void boot() {
    Instance instance = new Instance(String.valueOf((char) ('A' + instances++)), scheduler);
    alive.add(new Callers(this, instance, store.connect(instance, batches)));
  }

  /** A new instance takes its place. */
  void kill(Instance instance) {
    if (alive.removeIf(each -> each.instance.equals(instance))) {
      instance.kill();
      database.disconnect(instance);
      boot();
    }
  }

  Instance anyInstance() {
    return anyCallers().instance;
  }

  private Callers anyCallers() {
    return scheduler.oneOf(alive);
  }

  private Request request(Callers on, Operation of, String key) {
    return new Request(++requests, on.instance, of, key, scheduler.now());
  }

  void call(String key) {
    Callers on = anyCallers();
    on.instance.after(
        0,
        () -> {
          if (operation.resumable() && scheduler.chance(0.3)) {
            recover(on, key);
          } else if (!operation.comparesRequests() && scheduler.chance(0.25)) {
            on.callAll(
                Stream.generate(() -> anyRequest(on, scheduler.oneOf(keys))).limit(3).toList());
          } else {
            on.call(anyRequest(on, key), () -> {});
          }
        });
    if (scheduler.chance(0.2)) {
      // A double-click.
      Callers other = anyCallers();
      other.instance.after(
          scheduler.between(0, 2 * MS), () -> other.call(anyRequest(other, key), () -> {}));
    }
  }

  private Request anyRequest(Callers on, String key) {
    Request request = request(on, operation, key);
    request.script = scheduler.chance(0.4) ? Script.RETURNS : scheduler.oneOf(Script.ALL);
    request.duration = scheduler.between(0, scheduler.chance(0.7) ? 40 * MS : 1_600 * MS);
    if (operation.comparesRequests() && scheduler.chance(0.1)) {
      request.asks = "another";
    }
    if (requests < 20 && scheduler.chance(operation.isRecorded() ? 0.3 : 0.15)) {
      faults.aimAt(request);
    }
    return request;
  }

  void callFresh(Runnable then) {
    Callers on = anyCallers();
    on.instance.after(0, () -> on.call(request(on, OTHER, "fresh" + requests), then));
  }

  /** As {@code Recovery} does for an operation that is due. */
  private void recover(Callers on, String key) {
    OperationRow row = database.committed(key, OperationRow.class);
    if (row != null && row.stage() == Stage.UNFINISHED) {
      Request first = recovery(on, key);
      on.call(
          first,
          () -> {
            if (first.outcome == Outcome.DUPLICATE_REQUEST) {
              on.call(recovery(on, key + Callers.RECOVERY), () -> {});
            }
          });
    }
  }

  private Request recovery(Callers on, String key) {
    Operation own =
        Operation.builder(operation.name(), operation.ttl())
            .lease(requireNonNull(operation.lease()))
            .resumable(true)
            .build();
    Request request = request(on, own, key);
    request.isRecovery = true;
    request.duration = scheduler.between(0, 100 * MS);
    return request;
  }

  private void retry(String key) {
    Callers on = anyCallers();
    on.call(request(on, operation, key), () -> {});
  }

  private void expectServed(Callers on) {
    expect(on, request(on, OTHER, "fresh" + requests), EnumSet.of(Outcome.COMPLETED));
  }

  /** Past the ttl a retry runs, unless the database knows better. */
  private void expectEnd(String key) {
    Set<Outcome> ends = EnumSet.of(Outcome.COMPLETED);
    if (operation.isRecorded()) {
      Collections.addAll(
          ends, Outcome.DUPLICATE_REQUEST, Outcome.SKIPPED, Outcome.REPLAYED, Outcome.KEY_REUSED);
    }
    if (operation.resumable() && plan.declines()) {
      ends.add(Outcome.RELEASED);
    }
    Callers on = anyCallers();
    expect(on, request(on, operation, key), ends);
  }

  private void expect(Callers on, Request request, Set<Outcome> outcomes) {
    on.call(
        request,
        () -> {
          if (!outcomes.contains(request.outcome)) {
            scheduler.violated("With the faults over, " + request + " got " + request.outcome);
          }
        });
  }
}
