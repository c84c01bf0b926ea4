package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.CallContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** One subscription's way through the life cycle. */
@SuppressWarnings("FutureReturnValueIgnored") // A claim's futures never fail.
final class GuardedSubscription {

  private final Guard guard;
  private final ContextView view;
  private final Flux<Object> work;
  private final boolean single;

  // The method of an MVC handler, say, expects its request on the thread, where waiting is allowed.
  private final boolean staysOnThread = Threads.holdsCallersState();
  private final Scheduler scheduler = staysOnThread ? Schedulers.immediate() : Admissions.SCHEDULER;

  GuardedSubscription(Guard guard, ContextView view, Flux<Object> work, boolean single) {
    this.guard = guard;
    this.view = view;
    this.work = work;
    this.single = single;
  }

  Flux<Object> start(CallContext assembledIn, Function<CallContext, @Nullable Call> calls) {
    return ReactiveTransaction.current()
        .zipWith(ReactiveContext.of(view, assembledIn))
        .publishOn(scheduler)
        .flatMapMany(
            found -> {
              Call call = calls.apply(found.getT2());
              return call == null ? work : admit(inTransaction(call, found.getT1()));
            });
  }

  private static Call inTransaction(Call call, CallerTransaction reactive) {
    boolean commitsOnItsOwn = call.transaction().equals(CallerTransaction.NONE);
    return reactive instanceof ReactiveTransaction && !commitsOnItsOwn
        ? call.in(reactive)
        : OutlivedTransaction.around(call);
  }

  private Flux<Object> admit(Call call) {
    CompletableFuture<Admission> decision = guard.admit(call);
    return Admissions.act(
        staysOnThread ? CompletableFuture.completedFuture(decision.join()) : decision,
        scheduler,
        single ? this::runToItsEnd : this::stream,
        answer -> Mono.fromFuture(Stages.of(answer)));
  }

  /**
   * Lets the work go on when its subscriber leaves, so that a retry learns how it ended. Not so in
   * the subscriber's transaction, whose connection goes back to the pool on cancellation.
   */
  private Mono<Object> runToItsEnd(Claim claim) {
    CompletableFuture<?> end = work.singleOrEmpty().contextWrite(view).toFuture();
    Mono<Object> answer = Mono.fromFuture(Stages.settle(claim, end, Admissions.EXECUTOR), true);
    return claim.call().transaction() instanceof ReactiveTransaction
        ? answer.doOnCancel(() -> end.cancel(false))
        : answer;
  }

  /** A stream may be endless, so it is cancelled with its subscriber, and its end is never seen. */
  private Flux<Object> stream(Claim claim) {
    PendingClaim pending = new PendingClaim(claim, Claim::abandon);
    AtomicReference<@Nullable Object> last = new AtomicReference<>();
    return work.doOnNext(last::set)
        .onErrorResume(failure -> end(pending, taken -> taken.threw(failure)))
        .concatWith(Mono.defer(() -> end(pending, taken -> taken.returned(last.get()))))
        .doOnCancel(pending::giveUp);
  }

  private static Mono<Object> end(
      PendingClaim pending, Function<Claim, CompletableFuture<Answer>> how) {
    return Mono.justOrEmpty(pending.take().map(how)).flatMap(Admissions::answer).ignoreElement();
  }
}
