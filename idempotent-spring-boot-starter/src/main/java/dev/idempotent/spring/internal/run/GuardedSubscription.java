package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.policy.SentRequest;
import dev.idempotent.spring.internal.tx.ReactiveTransaction;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** One subscription's way through the life cycle. The method is called once its key is claimed. */
final class GuardedSubscription {
  private final GuardedInvocation invocation;
  private final Driver driver;
  private final ContextView view;
  private final Reply reply;

  // The method of an MVC handler, say, expects its request on the thread, where waiting is allowed.
  private final boolean staysOnThread = Threads.holdsCallersState();
  private final Scheduler scheduler = staysOnThread ? Schedulers.immediate() : Publishers.SCHEDULER;

  private GuardedSubscription(
      GuardedInvocation invocation, Driver driver, ContextView view, Reply reply) {
    this.invocation = invocation;
    this.driver = driver;
    this.view = view;
    this.reply = reply;
  }

  /** Returns what the method's caller gets. Origin and reply are those of the calling thread. */
  static Object of(
      GuardedInvocation invocation, Driver driver, Calls calls, Origin origin, Reply reply) {
    Policy policy = invocation.policy();
    return Publishers.perSubscriber(
        policy,
        view -> {
          Reply own = policy.answersRequest() ? Exchanges.reply(view).orElse(reply) : reply;
          return new GuardedSubscription(invocation, driver, view, own).start(calls, origin);
        });
  }

  private Flux<Object> start(Calls calls, Origin assembledIn) {
    Policy policy = invocation.policy();
    return Publishers.originOf(view, assembledIn)
        .flatMap(this::withSent)
        .publishOn(scheduler)
        .flatMapMany(
            origin -> {
              Call call = calls.of(invocation, origin, "", reply);
              return call == null
                  ? Publishers.work(invocation, null)
                  : Publishers.inSubscribersTransaction(call, policy).flatMapMany(this::admit);
            });
  }

  private Mono<Origin> withSent(Origin origin) {
    SentRequest wanted = invocation.policy().sameness().sent();
    SentRequests.Reactive request = view.getOrDefault(SentRequests.Reactive.class, null);
    return wanted == null || request == null
        ? Mono.just(origin)
        : request
            .fingerprint(invocation.policy(), wanted)
            .map(origin::withSent)
            .defaultIfEmpty(origin);
  }

  private Flux<Object> admit(Call call) {
    CompletableFuture<Admission> decision = driver.admit(call);
    return Publishers.act(
        staysOnThread ? CompletableFuture.completedFuture(decision.join()) : decision,
        scheduler,
        claim -> {
          RunningCall running = new RunningCall(claim, reply);
          if (invocation.policy().kind() == ResultKind.STREAM) {
            return stream(running);
          }
          return (call.transaction() instanceof ReactiveTransaction
                  ? runWithSubscriber(running)
                  : runToItsEnd(running))
              .doOnCancel(reply::callerLeft);
        },
        Mono::just);
  }

  /** Lets the work go on when its subscriber leaves, so that a retry learns how it ended. */
  private Mono<Object> runToItsEnd(RunningCall call) {
    CompletableFuture<?> end =
        Publishers.work(invocation, call).singleOrEmpty().contextWrite(view).toFuture();
    return Mono.fromFuture(FutureAdapter.endAfter(end, call, Publishers.EXECUTOR), true);
  }

  /** When the subscriber leaves, the connection of its transaction goes back to the pool. */
  private Mono<Object> runWithSubscriber(RunningCall call) {
    PendingCall pending = new PendingCall(call, Ending.UNSEEN);
    return Publishers.work(invocation, call)
        .singleOrEmpty()
        .map(Ending::returned)
        .defaultIfEmpty(Ending.returned(null))
        .onErrorResume(failure -> Mono.just(Ending.threw(failure)))
        .flatMap(ending -> end(pending, ending))
        .doOnCancel(pending.givingUp());
  }

  /** A stream may be endless, so it is cancelled with its subscriber, and its end is never seen. */
  private Flux<Object> stream(RunningCall call) {
    PendingCall pending = new PendingCall(call, Ending.UNSEEN);
    AtomicReference<@Nullable Object> last = new AtomicReference<>();
    return Publishers.work(invocation, call)
        .doOnNext(last::set)
        .onErrorResume(failure -> end(pending, Ending.threw(failure)).ignoreElement())
        .concatWith(Mono.defer(() -> end(pending, Ending.returned(last.get())).ignoreElement()))
        .doOnCancel(pending.givingUp());
  }

  private static Mono<Object> end(PendingCall pending, Ending ending) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    pending
        .take()
        .ifPresentOrElse(
            call -> FutureAdapter.deliver(Driver.end(call, ending), result, Publishers.EXECUTOR),
            () -> result.complete(null));
    return Mono.fromFuture(result, true);
  }
}
