package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotentCall;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.tx.ReactiveTransaction;
import dev.idempotent.spring.internal.tx.TransactionWatch;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The steps of a guarded call as Reactor operators. Other libraries' reactive types come and go
 * through Spring's {@link ReactiveAdapterRegistry}.
 */
public final class Publishers {
  /** Keys, messages and codecs may run the application's beans or read files. */
  public static final Executor EXECUTOR = task -> Schedulers.boundedElastic().schedule(task);

  /** Unlike the scheduler beneath it, this does not interrupt a task whose subscriber cancels. */
  public static final Scheduler SCHEDULER = Schedulers.fromExecutor(EXECUTOR);

  /** The context's key for the calls that the nearest guarded method has claimed. */
  private static final String METHODS_CALLS = GuardedInvocation.class.getName();

  /** The context's key for the calls of all guarded methods around, the outermost first. */
  static final String ALL_CALLS = Publishers.class.getName();

  private Publishers() {}

  /** Returns a value of the method's type that is made anew for each subscriber's context. */
  public static Object perSubscriber(
      Policy policy, Function<ContextView, Publisher<Object>> publisher) {
    return fromFlux(policy, Flux.deferContextual(publisher));
  }

  /** Returns the method's publisher with its calls, the outermost first, in its context. */
  static Object within(List<RunningCall> calls, Policy policy, @Nullable Object made) {
    Context own =
        Context.of(METHODS_CALLS, calls)
            .putNonNull(IdempotentCall.class, calls.isEmpty() ? null : calls.get(calls.size() - 1));
    return fromFlux(
        policy,
        toFlux(policy, made)
            .contextWrite(
                outer ->
                    outer
                        .putAll(own.readOnly())
                        .put(ALL_CALLS, RunningCall.concat(callsIn(outer), calls))));
  }

  static List<RunningCall> callsIn(ContextView view) {
    return Objects.requireNonNull(view.getOrDefault(ALL_CALLS, List.of()));
  }

  /** Returns what a front of the kind {@code VALUE} gets from a suspend function. */
  static @Nullable Object awaited(@Nullable Object made) {
    return made instanceof Mono<?> work ? Coroutines.await(work) : made;
  }

  /** Returns what advice further out expects of a suspend function in place of that value. */
  static Object ofAwaited(@Nullable Object value) {
    return value instanceof Mono ? value : Mono.justOrEmpty(value);
  }

  static Object never() {
    return Mono.never();
  }

  /**
   * Returns the method's publisher, which is started once a wait is over. As after a claim, a
   * single result's work goes on when its subscriber leaves.
   *
   * @param wait ends in a check, which may throw
   */
  public static Object after(
      GuardedInvocation invocation,
      Calls calls,
      Function<Origin, CompletableFuture<Runnable>> wait) {
    Policy policy = invocation.policy();
    Origin assembledIn = invocation.origin(calls);
    return perSubscriber(
        policy,
        view -> {
          boolean stays = Threads.holdsCallersState();
          Scheduler scheduler = stays ? Schedulers.immediate() : SCHEDULER;
          Flux<Object> work =
              originOf(view, assembledIn)
                  .publishOn(scheduler)
                  .map(wait)
                  .flatMap(over -> stays ? Mono.just(over.join()) : Mono.fromFuture(over, true))
                  .publishOn(scheduler)
                  .flatMapMany(check -> work(invocation.checking(check), null));
          return policy.kind() == ResultKind.STREAM
              ? work
              : ReactiveTransaction.current()
                  .hasElement()
                  .flatMapMany(
                      joined ->
                          joined
                              ? work
                              : Mono.fromFuture(
                                  work.singleOrEmpty().contextWrite(view).toFuture(), true));
        });
  }

  /**
   * Returns the work, which calls the method when it is subscribed to. A null call is unguarded.
   */
  public static Flux<Object> work(GuardedInvocation invocation, @Nullable RunningCall call) {
    return Flux.defer(
        () -> {
          try {
            return toFlux(invocation.policy(), invocation.later().proceed(call));
          } catch (Throwable failure) {
            return Flux.error(failure);
          }
        });
  }

  /** Ties the call to its subscriber's transaction, unless the method commits on its own. */
  public static Mono<Call> inSubscribersTransaction(Call call, Policy policy) {
    return policy.transaction().endsInsideTheGuard()
        ? Mono.just(call)
        : ReactiveTransaction.current().map(call::in).defaultIfEmpty(call);
  }

  /**
   * Returns where a subscription comes from: what Reactor's context says, laid over its exchange
   * or, if it has none, over {@code otherwise}.
   */
  public static Mono<Origin> originOf(ContextView view, Origin otherwise) {
    Mono<Origin> request = Libraries.WEB ? Exchanges.origin(view) : Mono.empty();
    Mono<Principal> principal = Libraries.SECURITY ? Principals.Reactive.inContext() : Mono.empty();
    return request
        .defaultIfEmpty(otherwise)
        .zipWith(
            principal.singleOptional(),
            (known, name) ->
                known.overlaid(name.orElse(null), key -> view.getOrDefault(key, null)));
  }

  /** Returns the response of a handler's subscriber on WebFlux. */
  public static Reply replyTo(ContextView view) {
    return Exchanges.reply(view).orElse(Reply.NONE);
  }

  /**
   * Acts on the guard's decision. A claim that comes after its subscriber has left is released.
   *
   * @param instead gets a replay's result, unless that is null
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A decision never fails.
  public static Flux<Object> act(
      CompletableFuture<Admission> decision,
      Scheduler scheduler,
      Function<Claim, Publisher<?>> run,
      Function<Object, Publisher<?>> instead) {
    AtomicBoolean taken = new AtomicBoolean();
    return Mono.fromFuture(decision, true)
        .publishOn(scheduler)
        .filter(admission -> !taken.getAndSet(true))
        .<Object>flatMapMany(
            admission ->
                admission instanceof Claim claim
                    ? run.apply(claim)
                    : result((Answer) admission).flatMapMany(instead))
        .doFinally(
            signal -> {
              if (!taken.getAndSet(true)) {
                decision.thenAccept(Publishers::drop);
              }
            });
  }

  private static Mono<Object> result(Answer answer) {
    try {
      return Mono.justOrEmpty(answer.get());
    } catch (Throwable refusal) {
      return Mono.error(refusal);
    }
  }

  private static void drop(Admission unused) {
    if (unused instanceof Claim claim) {
      Driver.endUnheard(new RunningCall(claim, Reply.NONE), Ending.NEVER_STARTED);
    } else {
      ((Answer) unused).discard();
    }
  }

  /** For advice inside the method's reactive transaction: has its calls told how that ends. */
  static Object watchTransaction(
      Policy policy, MethodInvocation method, Consumer<Throwable> ifFreedAfterCommit) {
    Flux<Object> work = publisherOf(policy, method);
    return perSubscriber(
        policy,
        view -> {
          List<TransactionWatch> watches =
              Objects.requireNonNull(view.getOrDefault(METHODS_CALLS, List.<RunningCall>of()))
                  .stream()
                  .map(RunningCall::transactions)
                  .toList();
          watches.forEach(watch -> watch.ifFreedAfterCommit(ifFreedAfterCommit));
          return ReactiveTransaction.current()
              .map(
                  transaction ->
                      work.doOnComplete(() -> watches.forEach(transaction::publisherCompleted))
                          .doOnError(failure -> watches.forEach(transaction::publisherFailed)))
              .defaultIfEmpty(work)
              .flatMapMany(Function.identity());
        });
  }

  private static Flux<Object> publisherOf(Policy policy, MethodInvocation method) {
    try {
      return toFlux(policy, method.proceed());
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  private static Object fromFlux(Policy policy, Flux<Object> values) {
    return adapter(policy)
        .fromPublisher(policy.kind() == ResultKind.STREAM ? values : values.singleOrEmpty());
  }

  private static Flux<Object> toFlux(Policy policy, @Nullable Object made) {
    if (made == null) {
      return Flux.empty();
    }
    if (policy.method().suspends()) {
      // Advice that answers in the function's place may return a bare value.
      return made instanceof Publisher<?> publisher ? Flux.from(publisher) : Flux.just(made);
    }
    return Flux.from(
        adapter(policy)
            .toPublisher(
                policy.method().isCoroutine()
                    ? Coroutines.onEachThread(made, Context.empty())
                    : made));
  }

  private static ReactiveAdapter adapter(Policy policy) {
    Class<?> type =
        !policy.method().suspends()
            ? policy.method().returnType().toClass()
            : policy.kind() == ResultKind.STREAM ? Flux.class : Mono.class;
    return Objects.requireNonNull(ReactiveAdapterRegistry.getSharedInstance().getAdapter(type));
  }
}
