package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.JointWrite;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.spring.simulation.Request.Effect;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One instance's application. It takes calls through the real guard as {@code Driver} does. */
final class Callers implements GuardListener {
  static final String RECOVERY = "#recovery";

  private static final Replay.Codec STRINGS =
      new Replay.Codec() {
        @Override
        public byte[] encode(@Nullable Object result) {
          return String.valueOf(result).getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] stored) {
          return new String(stored, UTF_8);
        }
      };

  final Instance instance;
  final Guard guard;
  private final World world;
  private final Scheduler scheduler;
  private final Checker checker;
  private final IdentityHashMap<Call, Request> byCall = new IdentityHashMap<>();
  private final IdentityHashMap<Request, Runnable> afterwards = new IdentityHashMap<>();

  Callers(World world, Instance instance, IdempotencyStore store) {
    this.world = world;
    this.scheduler = world.scheduler;
    this.checker = world.checker;
    this.instance = instance;
    this.guard = new Guard(store, Duration.ofNanos(World.TIMEOUT), List.of(this), instance);
  }

  void call(Request request, Runnable then) {
    afterwards.put(request, then);
    admitted(List.of(request), guard.admit(callOf(request)).thenApply(List::of));
  }

  void callAll(List<Request> batch) {
    batch.forEach(request -> request.batch = batch);
    admitted(batch, guard.admitAll(batch.stream().map(this::callOf).toList()));
  }

  private Call callOf(Request request) {
    scheduler.trace(() -> request + " arrives" + (request.batch.isEmpty() ? "" : " in a batch"));
    world.store.expect(request);
    checker.sent(request);
    Call call =
        new Call(
            request.operation,
            request.key,
            List.of(),
            result -> request.isRecovery || Script.FAILURE.equals(result),
            request.operation.comparesRequests() && !request.isRecovery
                ? new Replay("caller", request.asks, STRINGS, false)
                : null,
            transactionOf(request),
            ErrorCode::code);
    byCall.put(call, request);
    return call;
  }

  private CallerTransaction transactionOf(Request request) {
    Fact end = request.script.callersEnd();
    if (end == null || request.operation.isRecorded()) {
      return CallerTransaction.NONE;
    }
    return (key, receipt, settle) -> {
      instance.after(
          scheduler.between(MS, MS + request.duration),
          () -> {
            ended(request, request.script.effect);
            instance.when(settle.apply(end), settled -> over(request));
          });
      return true;
    };
  }

  private void admitted(List<Request> requests, CompletableFuture<List<Admission>> decision) {
    instance.when(
        decision.whenComplete((all, failure) -> requests.forEach(each -> each.decided = true)),
        admissions -> {
          Map<Request, Claim> claims = new LinkedHashMap<>();
          for (int i = 0; i < requests.size(); i++) {
            Request request = requests.get(i);
            checker.decided(request);
            if (admissions.get(i) instanceof Claim claim) {
              scheduler.trace(() -> request + " runs");
              request.startedAt = scheduler.now();
              checker.started(request);
              claims.put(request, claim);
            } else {
              answered(request, (Answer) admissions.get(i));
            }
          }
          if (!claims.isEmpty()) {
            run(claims.keySet().iterator().next(), claims);
          }
        });
  }

  private void run(Request first, Map<Request, Claim> claims) {
    if (first.operation.resumable()) {
      resume(first, requireNonNull(claims.get(first)));
    } else if (first.operation.durable()) {
      Fiber fiber = new Fiber(instance);
      fiber.start(
          () -> world.durable.run(fiber, claims),
          ending -> endAll(claims, (request, claim) -> endDurable(request, claim, ending)));
    } else {
      instance.after(first.duration, () -> endAll(claims, this::endScripted));
    }
  }

  private void endAll(Map<Request, Claim> claims, BiConsumer<Request, Claim> end) {
    if (claims.size() == 1) {
      claims.forEach(end);
    } else {
      JointWrite.of(
          () -> {
            claims.forEach(end);
            return claims;
          });
    }
  }

  private void endScripted(Request request, Claim claim) {
    request.result = DurableMethod.resultOf(request);
    Ending ending = request.script.play(claim, DurableMethod.resultOf(request));
    if (request.script.callersEnd() == null) {
      ended(request, request.script.effect);
      instance.when(claim.end(ending), answer -> answered(request, answer));
    } else {
      instance.when(claim.end(ending), Answer::report);
    }
  }

  private void endDurable(Request request, Claim claim, Ending ending) {
    boolean committed = Boolean.TRUE.equals(ending.result()) && !claim.isDuplicate();
    // Where the database keeps the record, a key in doubt is as free as one that did nothing.
    ended(request, committed ? Effect.DONE : Effect.NONE);
    instance.when(
        claim.end(committed ? Ending.returned(DurableMethod.resultOf(request)) : ending),
        answer -> answered(request, answer));
  }

  private void resume(Request request, Claim claim) {
    String key = request.key.replace(RECOVERY, "");
    Fiber fiber = new Fiber(instance);
    Payment payment = new Payment(world, request, key, fiber);
    fiber.start(
        () -> payment.run(claim),
        ending -> {
          Throwable failure = ending.failure();
          if (failure != null) {
            scheduler.trace(() -> request + " throws " + failure);
            int attempts = checker.runsOf(key).size() + checker.runsOf(key + RECOVERY).size();
            world.steps.threw(request, failure, attempts > 1);
          }
          Resumption.Steps attempt = ending.hasReturned() ? payment.resumed : null;
          request.result = ending.result();
          ended(
              request,
              attempt == null || claim.call().isFailure(ending.result())
                  ? Effect.NONE
                  : Effect.DONE);
          CompletableFuture<Answer> answer = claim.end(ending);
          instance.when(
              attempt == null
                  ? answer
                  : answer.thenCombine(attempt.returned(), (given, recorded) -> given),
              given -> answered(request, given));
        });
  }

  private void ended(Request request, Effect effect) {
    scheduler.trace(() -> request + " ends with effect " + effect);
    request.effect = effect;
    request.endedAt = scheduler.now();
  }

  private void answered(Request request, Answer answer) {
    Object replayed = null;
    if (answer.outcome() == Outcome.REPLAYED) {
      try {
        replayed = answer.get();
      } catch (Throwable failure) {
        scheduler.violated("A replay failed: " + request + " got " + failure);
      }
    } else {
      answer.report();
    }
    scheduler.trace(() -> request + " is answered " + answer.outcome());
    request.outcome = answer.outcome();
    if (request.batch.isEmpty() || request.hasRun()) {
      checker.answered(request, answer.outcome(), replayed);
    } else {
      // Its twin in the batch may be yet to start.
      scheduler.after(0, () -> checker.answered(request, answer.outcome(), null));
    }
    over(request);
  }

  private void over(Request request) {
    request.answeredAt = scheduler.now();
    Optional.ofNullable(afterwards.remove(request)).ifPresent(Runnable::run);
  }

  @Override
  public void claimLost(Call call) {
    Request request = requireNonNull(byCall.get(call));
    scheduler.trace(() -> request + " reports a lost claim");
    checker.lostClaim(request);
  }
}
