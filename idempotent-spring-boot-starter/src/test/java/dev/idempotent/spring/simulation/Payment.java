package dev.idempotent.spring.simulation;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.steps.Attempts;
import dev.idempotent.spring.internal.tx.Resumption;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One attempt at the resumable method of docs/resumable.md, or at its recovery. */
final class Payment {
  /**
   * What differs between histories.
   *
   * @param opens whether a local step comes before the remote one
   * @param declines whether the method returns a failure once it has charged
   * @param cancels whether the recovery takes another way
   */
  record Plan(boolean opens, boolean declines, boolean cancels) {}

  private final World world;
  private final Request request;
  private final String key;
  private final Fiber fiber;

  /** The attempt whose method has run. */
  Resumption.@Nullable Steps resumed;

  Payment(World world, Request request, String key, Fiber fiber) {
    this.world = world;
    this.request = request;
    this.key = key;
    this.fiber = fiber;
  }

  @Nullable Object run(Claim claim) throws Exception {
    StepTables tables = new StepTables(world.database, fiber, request, world.bug);
    Resumption.Steps attempt = Attempts.begin(claim, key, tables);
    if (request.isRecovery ? !Attempts.isUnfinished(attempt) : claim.isDuplicate()) {
      return null;
    }
    resumed = attempt;
    if (!request.isRecovery) {
      return pay(attempt, tables);
    }
    if (!world.plan.cancels) {
      pay(attempt, tables);
    } else if (attempt.resultOf("close", String.class) == null) {
      step(attempt, tables, "cancel", false);
    }
    Attempts.recovered(attempt);
    world.scheduler.saw(
        request.key.equals(key) ? Sight.RECOVERED : Sight.RECOVERED_BEHIND_DONE_KEY);
    return null;
  }

  private Object pay(Resumption.Steps attempt, StepTables tables) throws Exception {
    Object cancelled = attempt.resultOf("cancel", String.class);
    if (cancelled != null) {
      return cancelled;
    }
    if (world.plan.opens) {
      step(attempt, tables, "open", false);
    }
    step(attempt, tables, "charge", true);
    Object receipt = step(attempt, tables, "close", false);
    return world.plan.declines ? Script.FAILURE : receipt;
  }

  private Object step(Resumption.Steps attempt, StepTables tables, String name, boolean remote)
      throws Exception {
    String own = name + " by #" + request.number;
    AtomicBoolean worked = new AtomicBoolean();
    Callable<String> work =
        () -> {
          worked.set(true);
          if (remote) {
            fiber.doOnce(() -> world.steps.charged(request, key));
          } else {
            tables.onCommit(() -> world.steps.committed(request, key, name, own));
          }
          if (!fiber.await(this::work)) {
            throw new Script.Failure();
          }
          return own;
        };
    Object result =
        requireNonNull(
            remote
                ? attempt.remote(name, String.class, work)
                : attempt.local(name, String.class, work));
    fiber.doOnce(() -> world.steps.gave(request, key, name, result));
    if (!result.equals(own)) {
      world.scheduler.saw(worked.get() ? Sight.STEP_OVERTAKEN : Sight.STEP_RESUMED);
    }
    return result;
  }

  /** Ends with whether a step's work went well. */
  private CompletableFuture<Boolean> work() {
    boolean fails = request.script.effect != Request.Effect.DONE && world.scheduler.chance(0.4);
    return request
        .instance
        .delay(world.scheduler.between(0, request.duration / 2))
        .thenApply(passed -> !fails);
  }
}
