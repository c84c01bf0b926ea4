package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.policy.BatchMethod;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.tx.Resumption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes calls through the life cycle: admit, run, end. No other class admits a call or ends a
 * claim. A front decides what the call is, and a {@link ResultAdapter} when its work has ended.
 */
public final class Driver {
  private final Guard guard;
  private final Calls calls;

  Driver(Guard guard, Calls calls) {
    this.guard = guard;
    this.calls = calls;
  }

  /** Runs a method under its policy, and returns what its caller gets. */
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Policy policy = invocation.policy();
    Origin origin = calls.withSent(invocation.origin(calls), policy, invocation.arguments());
    Reply reply = policy.answersRequest() ? Reply.ofThread(policy.kind()) : Reply.NONE;
    if (policy.kind() == ResultKind.VALUE) {
      Call call = calls.of(invocation, origin, "", reply);
      return call == null ? invocation.proceed(null) : run(call, reply, invocation::proceed).get();
    }
    return policy.kind().isReactive()
        ? GuardedSubscription.of(invocation, this, calls, origin, reply)
        : invokeForHolder(invocation, origin, reply);
  }

  /** Takes work that ends when it returns through the whole life cycle, on this thread. */
  public Answer run(Call call, Reply reply, Work work) {
    Admission admission = admit(call).join();
    return admission instanceof Claim claim
        ? finish(new RunningCall(claim, reply), work)
        : (Answer) admission;
  }

  /** Claims the key. The future may complete on a thread where no application code may run. */
  public CompletableFuture<Admission> admit(Call call) {
    return guard.admit(call);
  }

  /**
   * Claims the keys of one operation's calls in one round trip, and waits for that.
   *
   * @throws IllegalArgumentException if the operation {@linkplain BatchMethod#check cannot run in
   *     batches}
   */
  public Batch admitAll(List<Call> batch) {
    if (!batch.isEmpty()) {
      BatchMethod.check(batch.get(0).operation());
    }
    return new Batch(guard.admitAll(batch).join());
  }

  /** Runs the work on this thread, and ends its call. */
  static Answer finish(RunningCall call, Work work) {
    Ending ending;
    try {
      ending = Ending.returned(work.run(call));
    } catch (Throwable failure) {
      ending = Ending.threw(failure);
    }
    return end(call, ending).join();
  }

  /** Settles the call's key. This must happen once for each claim. The future never fails. */
  public static CompletableFuture<Answer> end(RunningCall call, Ending ending) {
    Resumption.Steps steps = call.end();
    Throwable failure = ending.failure();
    if (failure == null) {
      CompletableFuture<Answer> answer = call.claim.end(ending);
      return steps != null && ending.hasReturned() && !call.claim.isDuplicate()
          ? answer.thenCombine(steps.returned(), (given, recorded) -> given)
          : answer;
    }
    call.transactions().workThrew(failure);
    CompletableFuture<Answer> answer =
        call.claim.end(call.reply.brokeOff(failure) ? Ending.undelivered(failure) : ending);
    call.transactions().endedIn(failure);
    return answer;
  }

  /** Ends a call whose answer nobody waits for. */
  @SuppressWarnings("FutureReturnValueIgnored") // It never fails.
  public static void endUnheard(RunningCall call, Ending ending) {
    end(call, ending).thenAccept(Answer::discard);
  }

  /** For a method that returns a future or another holder of its result. */
  @SuppressWarnings("FutureReturnValueIgnored") // The future is the method's result.
  private @Nullable Object invokeForHolder(GuardedInvocation invocation, Origin origin, Reply reply)
      throws Throwable {
    ResultKind kind = invocation.policy().kind();
    ResultAdapter adapter = ResultAdapter.of(kind, this);
    Call call;
    try {
      call = calls.of(invocation, origin, "", reply);
    } catch (IdempotencyException noKey) {
      return adapter.failing(noKey);
    }
    if (call == null) {
      return invocation.proceed(null);
    }
    CompletableFuture<Admission> admission = admit(call);
    if (kind == ResultKind.FUTURE && Threads.isEventLoop()) {
      return FutureAdapter.after(
          admission, decided -> start(decided, invocation.later(), adapter, reply));
    }
    return start(admission.join(), invocation, adapter, reply);
  }

  private static @Nullable Object start(
      Admission admission, GuardedInvocation invocation, ResultAdapter adapter, Reply reply)
      throws Throwable {
    if (!(admission instanceof Claim claim)) {
      return adapter.answering((Answer) admission);
    }
    RunningCall call = new RunningCall(claim, reply);
    Object holder;
    try {
      holder = invocation.proceed(call);
    } catch (Throwable failure) {
      return adapter.holding(end(call, Ending.threw(failure)).join().get());
    }
    if (holder == null && invocation.policy().kind() != ResultKind.FUTURE) {
      return end(call, Ending.returned(null)).join().get();
    }
    return adapter.follow(holder != null ? holder : adapter.holding(null), call);
  }

  /** What runs once the key is claimed. */
  @FunctionalInterface
  public interface Work {
    @Nullable Object run(RunningCall call) throws Throwable;
  }
}
