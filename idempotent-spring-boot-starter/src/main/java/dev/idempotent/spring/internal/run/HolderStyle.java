package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.CallContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A style that claims on the caller's thread, and throws its refusals there. */
abstract class HolderStyle<H> extends AsyncStyle {

  private final Class<?> type;

  HolderStyle(Class<?> type) {
    this.type = type;
  }

  @Override
  public final boolean matches(AnnotatedMethod method) {
    return method.returnType().toClass() == type;
  }

  @Override
  @SuppressWarnings("unchecked") // The method's return type has been matched.
  protected final @Nullable Object invoke(
      MethodInvocation invocation, CallSource calls, CallContext context, Guard guard)
      throws Throwable {
    Call call = calls.call(invocation.getArguments(), context, "");
    if (call == null) {
      return invocation.proceed();
    }
    Admission admission = guard.admit(inTransaction(call)).join();
    if (!(admission instanceof Claim claim)) {
      return holding(((Answer) admission).get());
    }
    Object work;
    try {
      work = CommitsInDoubt.watch(claim, watched -> invocation.proceed());
    } catch (Throwable failure) {
      return holding(claim.threw(failure).join().get());
    }
    return work == null ? claim.returned(null).join().get() : follow((H) work, claim, guard);
  }

  /** Returns the call, tied to the transaction whose fate its work shares. */
  Call inTransaction(Call call) {
    return call;
  }

  /** Returns a holder of a result that is already known. */
  abstract H holding(@Nullable Object result);

  /** Returns what the caller gets in place of the work, and sees to it that the claim ends. */
  abstract H follow(H work, Claim claim, Guard guard) throws Throwable;
}
