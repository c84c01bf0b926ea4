package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static dev.idempotent.spring.simulation.Scheduler.NEVER;
import static dev.idempotent.spring.simulation.Scheduler.SECOND;
import static dev.idempotent.spring.simulation.World.TIMEOUT;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.simulation.Request.Effect;
import dev.idempotent.store.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds the promises of docs/guarantees.md. A fault excuses only what it has really hit. */
final class Checker {
  /** With this long free of faults, a guard gets a write through: a time-out, and the retries. */
  private static final long WRITE_TIME = TIMEOUT + 300 * MS;

  private static final long BACKGROUND_COMPLETION = 50 * MS;
  private static final long BACK_IN_SERVICE = 2 * SECOND;
  private static final long SILENCE = 30 * SECOND;

  /** A few of a waiter's polls. */
  private static final long NOTICE = 150 * MS;

  private final Scheduler scheduler;
  private final SimulatedStore store;
  private final StepChecker steps;
  private final Spans overload;
  private final List<Request> requests = new ArrayList<>();
  private final Map<String, List<Request>> runs = new HashMap<>();
  private final Map<String, Request> durableWrites = new HashMap<>();
  private final Map<Request, Request> overtaken = new LinkedHashMap<>();

  Checker(Scheduler scheduler, SimulatedStore store, StepChecker steps) {
    this.scheduler = scheduler;
    this.store = store;
    this.steps = steps;
    this.overload = store.network.server.busy;
    store.onRefusal(this::blocks);
  }

  void sent(Request request) {
    requests.add(request);
  }

  List<Request> runsOf(String key) {
    return runs.getOrDefault(key, List.of());
  }

  void decided(Request request) {
    // A batch may free its keys, wait, and claim again.
    long limit = request.operation.waitFor().toNanos();
    limit += limit == 0 ? TIMEOUT : (request.batch.isEmpty() ? 1 : 2) * TIMEOUT + NOTICE;
    if (isOverdue(request, request.sentAt, limit)) {
      scheduler.violated("A call was kept waiting too long: " + request);
    }
  }

  private boolean isOverdue(Request request, long since, long limit) {
    long now = scheduler.now();
    return now - since > limit + 5 * MS && !request.instance.pauses.touch(since, now);
  }

  void started(Request run) {
    Tenure own = run.admitting();
    if (own == null && !(run.operation.proceedOnStoreFailure() && mayBeRefused(run))) {
      scheduler.violated("A call ran without a claim: " + run);
    } else if (own == null && run.toldTaken) {
      scheduler.violated(
          "A call proceeded although the store had said that its key is taken: " + run);
    }
    if (own != null && run.metAnother) {
      scheduler.saw(Sight.WAITER_RUNS);
    }
    for (Request other : runsOf(run.key)) {
      Tenure others = other.admitting();
      if (other.effect == Effect.NONE) {
        scheduler.saw(Sight.RETRY_AFTER_FAILURE);
      } else if (own != null && others != null) {
        // The one that claimed first may start last, if it froze in between.
        boolean inOrder = others.from <= own.from;
        ranTwice(inOrder ? others : own, inOrder ? own : others);
      }
    }
    runs.computeIfAbsent(run.key, first -> new ArrayList<>()).add(run);
  }

  /** The first holder must have lost the key to a fault, each time that it had it. */
  private void ranTwice(Tenure first, Tenure second) {
    Request holder = first.holder;
    for (Tenure each : store.tenuresOf(holder.key)) {
      boolean regained =
          each.holder.equals(holder)
              && each.from > first.from
              && each.from < second.from
              && each.end != Tenure.End.RELEASED
              && !each.late;
      if (each.equals(first) || regained) {
        Sight excuse = each.until > second.from ? null : excuseFor(each);
        if (excuse == null) {
          scheduler.violated(
              "Ran twice: %s after %s, whose key was %s as %s at %d ms through no fault"
                  .formatted(second.holder, holder, each.end, each.state, each.until / MS));
          return;
        }
        scheduler.saw(excuse);
      }
    }
    if (first.state == State.RUNNING) {
      overtaken.put(holder, second.holder);
    }
  }

  /** Returns the row of the table of faults that covers the tenure's end, or null. */
  private @Nullable Sight excuseFor(Tenure tenure) {
    Request holder = tenure.holder;
    Instance instance = holder.instance;
    if (tenure.end != Tenure.End.EXPIRED) {
      return tenure.end == Tenure.End.LOST ? Sight.SECOND_RUN_AFTER_KEY_LOSS : null;
    }
    if (tenure.state != State.RUNNING) {
      return tenure.until - holder.endedAt >= holder.operation.ttl().toNanos() - MS
          ? Sight.SECOND_RUN_AFTER_TTL
          : null;
    }
    if (tenure.until - tenure.writtenAt < holder.hold() - MS) {
      return null;
    }
    long renewalDue = tenure.writtenAt + Math.min(holder.hold(), SILENCE) / 3;
    if (store.network.server.clogged.touch(tenure.until, tenure.until)) {
      return Sight.SECOND_RUN_AFTER_OUTAGE;
    }
    // Other overload excuses nothing, but it leaves no time to make up for a fault.
    boolean cutOff =
        overload.touch(tenure.writtenAt, tenure.until)
            ? instance.hits.touch(tenure.writtenAt - TIMEOUT, tenure.until)
            : instance.hits.longestGap(renewalDue, tenure.until) < WRITE_TIME;
    if (!cutOff) {
      return null;
    } else if (instance.diedAt() <= tenure.until) {
      return Sight.SECOND_RUN_AFTER_DEATH;
    }
    return instance.pauses.touch(renewalDue, tenure.until)
        ? Sight.SECOND_RUN_AFTER_FREEZE
        : Sight.SECOND_RUN_AFTER_OUTAGE;
  }

  /** A running key has turned a claim away, so its call must be running, or unable to say. */
  private void blocks(Tenure tenure) {
    Request holder = tenure.holder;
    long now = scheduler.now();
    if (tenure.late) {
      scheduler.saw(Sight.LATE_CLAIM_BLOCKS);
      return;
    }
    boolean troubled = isTroubled(holder.instance, holder.sentAt - WRITE_TIME);
    long grace =
        troubled
            ? WRITE_TIME
            : holder.effect == Effect.NONE && holder.outcome == Outcome.RELEASED
                ? 0
                : BACKGROUND_COMPLETION;
    boolean beingRestored =
        holder.hasRun()
            && tenure.from > holder.endedAt
            && now - tenure.from < BACKGROUND_COMPLETION;
    if (now - holder.answeredAt > grace
        && !beingRestored
        && !isTroubled(holder.instance, now - WRITE_TIME)) {
      scheduler.violated("A key is blocked by a call that is over: " + holder);
    }
  }

  private boolean isTroubled(Instance instance, long since) {
    return instance.trouble.touch(since, scheduler.now()) || overload.touch(since, scheduler.now());
  }

  private boolean mayBeRefused(Request request) {
    long since = request.sentAt - BACK_IN_SERVICE;
    long now = scheduler.now();
    return request.instance.hits.touch(since, now)
        || overload.touch(since, now)
        || store.full.touch(request.sentAt, now);
  }

  /** The writes of a durable method have committed. */
  void committed(Request run) {
    run.result = DurableMethod.resultOf(run);
    Request earlier = durableWrites.put(run.key, run);
    if (earlier != null) {
      scheduler.violated("A durable method committed twice: " + run + " after " + earlier);
    }
  }

  void lostClaim(Request run) {
    scheduler.saw(Sight.LOST_CLAIM_REPORTED);
    run.reportedLost = true;
    Tenure tenure = run.admitting();
    if (tenure != null && tenure.until > scheduler.now() && !isTroubled(run.instance, run.sentAt)) {
      scheduler.violated("A claim was reported lost while the store kept it: " + run);
    }
  }

  void answered(Request request, Outcome outcome, @Nullable Object replayed) {
    if (!isTrue(request, outcome, replayed)) {
      scheduler.violated("An answer is untrue: " + request + " got " + outcome);
    } else if (request.hasRun() && isOverdue(request, request.endedAt, TIMEOUT)) {
      scheduler.violated("A result was held back too long: " + request);
    }
    if (request.hasRun() && request.endedAt - request.startedAt > request.hold()) {
      scheduler.saw(Sight.RUN_OUTLASTS_ITS_CLAIM);
    }
  }

  private boolean isTrue(Request request, Outcome outcome, @Nullable Object replayed) {
    long now = scheduler.now();
    return switch (outcome) {
      case COMPLETED -> isDone(request, run -> run.equals(request), request.result);
      case RELEASED -> request.effect == Effect.NONE;
      case ABANDONED -> request.effect == Effect.MAYBE;
      case UNGUARDED -> saw(Sight.UNGUARDED_RUN) && mayBeRefused(request);
      case REPLAYED ->
          saw(Sight.REPLAY) && isDone(request, run -> run.asks.equals(request.asks), replayed);
      case SKIPPED, DUPLICATE_REQUEST -> isDuplicate(request);
      case RESULT_UNAVAILABLE ->
          !request.operation.isRecorded()
              && isDone(request, run -> run.script == Script.THROWS_AFTER_COMMIT, null);
      case KEY_REUSED ->
          saw(Sight.KEY_REUSED) && anyRun(request, run -> !run.asks.equals(request.asks));
      case REQUEST_IN_PROGRESS -> isInProgress(request);
      case OUTCOME_UNKNOWN ->
          anyRun(request, run -> run.effect == Effect.MAYBE)
              || (request.found != null
                  && request.operation.lease() == null
                  && now - request.found.from >= SILENCE - MS
                  && saw(Sight.SILENT_HOLDER_IS_UNKNOWN));
      case STORE_UNAVAILABLE -> {
        if (overload.touch(now, now)) {
          scheduler.saw(Sight.REFUSED_UNDER_OVERLOAD);
        }
        yield mayBeRefused(request);
      }
    };
  }

  private boolean isDuplicate(Request request) {
    if (!request.hasRun()
        && request.found != null
        && request.found.runningUntil > request.sentAt + NOTICE) {
      scheduler.saw(Sight.WAITER_GETS_OUTCOME);
    }
    return isDone(request, run -> true, null)
        || request.batch.stream().anyMatch(twin -> twin.key.equals(request.key) && twin.hasRun());
  }

  /** Returns whether such a run has done the key's work, with this result if one is given. */
  private boolean isDone(Request request, Predicate<Request> such, @Nullable Object result) {
    if (request.operation.resumable()) {
      String last = steps.resultOf(request.key.replace(Callers.RECOVERY, ""));
      return last != null && (result == null || result.equals(last)) && anyRun(request, such);
    }
    return anyRun(
        request,
        run ->
            (request.operation.durable()
                    ? run.equals(durableWrites.get(run.key))
                    : run.effect == Effect.DONE)
                && such.test(run)
                && (result == null || result.equals(run.result)));
  }

  private boolean isInProgress(Request request) {
    long now = scheduler.now();
    if (request.hasRun()) {
      // The database has told it so.
      return runsOf(request.key).size() > 1 || request.batch.size() > 1;
    }
    long waitFor = request.operation.waitFor().toNanos();
    if (waitFor > 0 && now - request.sentAt >= waitFor) {
      scheduler.saw(Sight.WAITER_GIVES_UP);
    }
    boolean troubled = isTroubled(request.instance, request.sentAt) || mayBeRefused(request);
    long since = troubled ? request.sentAt : Math.max(request.sentAt, now - NOTICE);
    return (troubled || now - request.sentAt >= waitFor)
        && store.tenuresOf(request.key).stream()
            .anyMatch(
                each ->
                    each.runningUntil >= since
                        // Without the store, an instance goes by what it holds itself.
                        || (troubled
                            && each.holder.instance.equals(request.instance)
                            && !each.holder.equals(request)
                            && each.holder.answeredAt >= since));
  }

  private boolean anyRun(Request request, Predicate<Request> such) {
    for (Request run : runsOf(request.key)) {
      if (such.test(run)) {
        return true;
      }
    }
    return false;
  }

  private boolean saw(Sight sight) {
    scheduler.saw(sight);
    return true;
  }

  /** A completion that finds its key gone takes it again, unless somebody else has it. */
  private void requireOutcomeKept(Request run) {
    long from = run.endedAt;
    long to = from + BACKGROUND_COMPLETION;
    if (requireNonNull(run.admitting()).until >= from
        || run.instance.trouble.touch(from, to)
        || overload.touch(from, to)
        || store.full.touch(from, to)) {
      return;
    }
    for (Tenure each : store.tenuresOf(run.key)) {
      if (each.from <= to && each.until >= from) {
        if (each.holder.equals(run)) {
          scheduler.saw(Sight.LOST_KEY_REGAINED);
        }
        return;
      }
    }
    scheduler.violated("A key that was gone stayed free although its call succeeded: " + run);
  }

  /** Nothing is left to happen. */
  void atRest() {
    for (Request request : requests) {
      if (request.answeredAt == NEVER && request.instance.isAlive()) {
        scheduler.violated("A call never ends: " + request);
      } else if (request.effect == Effect.DONE
          && request.admitting() != null
          && !request.operation.isRecorded()) {
        requireOutcomeKept(request);
      }
    }
    overtaken.forEach(
        (holder, by) -> {
          // A copy of its claim may have given it the key back unawares.
          boolean unaware =
              store.tenuresOf(holder.key).stream()
                  .anyMatch(each -> each.late && each.holder.equals(holder));
          if (holder.effect == Effect.DONE
              && holder.instance.isAlive()
              && !holder.reportedLost
              && !unaware) {
            scheduler.violated("A lost claim went unreported: " + by + " ran beside " + holder);
          }
        });
    requests.clear();
    overtaken.clear();
  }
}
