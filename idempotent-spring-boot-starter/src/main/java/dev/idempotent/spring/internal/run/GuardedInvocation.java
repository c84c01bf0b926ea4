package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * A method call on its way through its policies, as the front of one of them sees it. Immutable.
 */
public final class GuardedInvocation {
  private static final String RUNNING = RunningCall.class.getName();

  static final String HEIR = Heirs.class.getName();
  private static final String ORIGIN = Origin.class.getName();

  private final ProxyMethodInvocation invocation;
  private final Map<Policy.Type, Front.Step> fronts;
  private final List<Policy> policies;
  private final int position;
  private final List<RunningCall> outerCalls;
  private final boolean later;
  private final @Nullable Runnable check;

  private GuardedInvocation(
      ProxyMethodInvocation invocation,
      Map<Policy.Type, Front.Step> fronts,
      List<Policy> policies,
      int position,
      List<RunningCall> outerCalls,
      boolean later,
      @Nullable Runnable check) {
    this.invocation = invocation;
    this.fronts = fronts;
    this.policies = policies;
    this.position = position;
    this.outerCalls = outerCalls;
    this.later = later;
    this.check = check;
  }

  static @Nullable Object start(
      ProxyMethodInvocation invocation, List<Policy> policies, Map<Policy.Type, Front.Step> fronts)
      throws Throwable {
    return new GuardedInvocation(invocation, fronts, policies, -1, List.of(), false, null)
        .proceed(null);
  }

  public Policy policy() {
    return policies.get(position);
  }

  public @Nullable Object[] arguments() {
    return invocation.getArguments();
  }

  /** Returns the {@link Heirs} suffix of the bean that is called. */
  String heir() {
    return policy().named() ? "" : Objects.toString(invocation.getUserAttribute(HEIR), "");
  }

  /** Leaves a value for our advice further in. */
  void attach(String name, @Nullable Object value) {
    invocation.setUserAttribute(name, value);
  }

  /** Returns a copy that runs the check, which may throw, once the key is claimed. */
  public GuardedInvocation checking(Runnable afterClaim) {
    return new GuardedInvocation(
        invocation, fronts, policies, position, outerCalls, later, afterClaim);
  }

  /** Returns a copy with other arguments, by which to name the call of one item in a batch. */
  public GuardedInvocation withArguments(@Nullable Object[] others) {
    return new GuardedInvocation(
        (ProxyMethodInvocation) invocation.invocableClone(others),
        fronts,
        policies,
        position,
        outerCalls,
        later,
        check);
  }

  /** Returns a copy that can proceed on another thread, and more than once. */
  public GuardedInvocation later() {
    return new GuardedInvocation(invocation, fronts, policies, position, outerCalls, true, check);
  }

  /**
   * Goes on to the next policy's front, or else to the method.
   *
   * @param call the call that this policy has claimed, or null to go on without one
   */
  public @Nullable Object proceed(@Nullable RunningCall call) throws Throwable {
    if (check != null) {
      check.run();
    }

    if (awaits()) {
      invocation.setArguments(Coroutines.unconfined(arguments()));
    }
    List<RunningCall> calls = call == null ? outerCalls : with(call);
    if (position + 1 < policies.size()) {
      GuardedInvocation next =
          new GuardedInvocation(invocation, fronts, policies, position + 1, calls, later, null);
      Object answer = Objects.requireNonNull(fronts.get(next.policy().type())).invoke(next);
      return resultOf(next.awaits() ? Publishers.ofAwaited(answer) : answer);
    }
    invocation.setUserAttribute(RUNNING, calls);
    List<RunningCall> before = RunningCall.enter(calls);
    try {
      // AspectJ advice further in looks for its invocation on the thread.
      Object result =
          later
              ? ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone())
              : invocation.proceed();
      if (policies.isEmpty() || !(policy().kind().isReactive() || awaits())) {
        return result;
      }
      return resultOf(Publishers.within(calls, policy(), result));
    } finally {
      RunningCall.leave(before);
    }
  }

  /**
   * Adds the call. IdempotentCall.find() gives the last, so a resumable call stays last. That of
   * NoRepeatSubmit goes first, since each equal request has its key again.
   */
  private List<RunningCall> with(RunningCall call) {
    boolean yields =
        !outerCalls.isEmpty()
            && (policy().type() == Policy.Type.NO_REPEAT_SUBMIT
                || outerCalls.get(outerCalls.size() - 1).claim.call().operation().resumable());
    return yields
        ? RunningCall.concat(List.of(call), outerCalls)
        : RunningCall.concat(outerCalls, List.of(call));
  }

  /**
   * Returns what a listener gives its container for a message that must come again. A container
   * acknowledges when a suspend function ends, so that one never ends.
   */
  public @Nullable Object noAnswer() {
    return awaits() ? Publishers.never() : null;
  }

  /**
   * Returns whether this front runs a suspend function to its end, as if it were a plain method.
   */
  private boolean awaits() {
    return position >= 0 && policy().kind() == ResultKind.VALUE && policy().method().suspends();
  }

  private @Nullable Object resultOf(@Nullable Object made) {
    return awaits() ? Publishers.awaited(made) : made;
  }

  /** For our other advice: returns the calls under which the method was last entered. */
  @SuppressWarnings("unchecked") // Only proceed sets the attribute.
  static List<RunningCall> callsOf(MethodInvocation invocation) {
    Object calls = ((ProxyMethodInvocation) invocation).getUserAttribute(RUNNING);
    return calls == null ? List.of() : (List<RunningCall>) calls;
  }

  static void forgetCalls(MethodInvocation invocation) {
    ((ProxyMethodInvocation) invocation).setUserAttribute(RUNNING, null);
  }

  /** Returns who calls. Where work may outlive the request, that is a copy, which is made once. */
  Origin origin(Calls calls) {
    if (invocation.getUserAttribute(ORIGIN) instanceof Origin noted) {
      return noted;
    }
    return policy().kind().endsLater() ? noteOrigin(invocation, calls) : calls.origin();
  }

  static Origin noteOrigin(MethodInvocation invocation, Calls calls) {
    Origin copy = calls.origin().copy();
    ((ProxyMethodInvocation) invocation).setUserAttribute(ORIGIN, copy);
    return copy;
  }
}
