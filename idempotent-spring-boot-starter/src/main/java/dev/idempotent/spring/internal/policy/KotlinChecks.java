package dev.idempotent.spring.internal.policy;

import org.apache.commons.logging.LogFactory;

/** The {@link Checks} of suspend functions, flows and jobs. */
final class KotlinChecks {
  private KotlinChecks() {}

  static void run(Declaration declared) {
    AnnotatedMethod method = declared.method;
    Class<?> returned = method.returnType().toClass();
    boolean returnsJob = AnnotatedMethod.isA(returned, ResultKind.KOTLIN_JOB);
    if (method.suspends()) {
      Checks.refuseIf(
          !CoroutineMethods.SUPPORTED,
          "Spring's proxies need kotlin-reflect and kotlinx-coroutines-reactor for a suspend function; add both");
      Checks.refuseIf(
          returnsJob || CoroutineMethods.breaksInAProxy(method),
          "its work goes on behind the "
              + returned.getSimpleName()
              + " that it returns; await that and return its value, or return a plain Flow");
      Checks.refuseIf(
          declared.operation.durable(),
          "durable records the key in a blocking transaction, which does not span a suspend function; put @Idempotent(durable = true) on the blocking function that does the writes");
      Checks.refuseIf(
          declared.operation.resumable(),
          "steps block their thread; put resumable on a blocking function, and call that in withContext(Dispatchers.IO)");
      Checks.refuseIf(method.isAsync(), "@Async cannot run a suspend function; remove it");
    } else if (returnsJob
        && declared.kind == ResultKind.VALUE
        && declared.type != Policy.Type.DEBOUNCE) {
      LogFactory.getLog(Checks.class)
          .warn(
              method
                  + " completes its key when it returns, even if its "
                  + returned.getSimpleName()
                  + " fails later. Declare a plain Job or Deferred, without durable or a token's REPLAY, or guard the function that does the work.");
    }
    if (method.isCoroutine()) {
      Checks.refuseIf(
          declared.kind == ResultKind.UNSEEN && declared.type != Policy.Type.IDEMPOTENCY_KEY,
          "the end of a Flow is seen through kotlinx-coroutines-reactor; add it");
      Checks.refuseIf(
          (declared.type == Policy.Type.IDEMPOTENT || declared.type == Policy.Type.NO_REPEAT_SUBMIT)
              && declared.comparesArguments()
              && method.takes(ResultKind.FLOW),
          "its arguments are compared by content, which a Flow does not have yet; take the values themselves");
    }
  }
}
