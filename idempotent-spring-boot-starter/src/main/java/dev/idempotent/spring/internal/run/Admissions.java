package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Claim;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The guard's futures as publishers that signal where the application's code may run. */
@SuppressWarnings("FutureReturnValueIgnored") // A release that fails is retried by the guard.
public final class Admissions {

  /** Keys, messages and codecs may run the application's beans or read files. */
  public static final Executor EXECUTOR = task -> Schedulers.boundedElastic().schedule(task);

  /** Unlike the scheduler beneath it, this does not interrupt a task whose subscriber cancels. */
  public static final Scheduler SCHEDULER = Schedulers.fromExecutor(EXECUTOR);

  private Admissions() {}

  /** Acts on the decision. A claim that comes after its subscriber has left is released unused. */
  public static Flux<Object> act(
      CompletableFuture<Admission> decision,
      Scheduler scheduler,
      Function<Claim, Publisher<?>> run,
      Function<Answer, Publisher<?>> instead) {
    AtomicBoolean taken = new AtomicBoolean();
    return Mono.fromFuture(decision, true)
        .publishOn(scheduler)
        .<Object>flatMapMany(
            admission -> {
              if (taken.getAndSet(true)) {
                return Mono.empty();
              }
              return admission instanceof Claim claim
                  ? run.apply(claim)
                  : instead.apply((Answer) admission);
            })
        .doFinally(
            signal -> {
              if (!taken.getAndSet(true)) {
                decision.thenAccept(Admissions::release);
              }
            });
  }

  /** Returns the answer, once it is there. */
  public static Mono<Object> answer(CompletableFuture<Answer> answer) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    Stages.deliver(answer, result, EXECUTOR);
    return Mono.fromFuture(result, true);
  }

  private static void release(Admission admission) {
    if (admission instanceof Claim claim) {
      claim.release();
    }
  }
}
