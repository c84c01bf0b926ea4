package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;

/**
 * Refuses, with an {@link IllegalArgumentException} that names the fix, an annotation that cannot
 * do what it says. Where it can do so only in part, this warns.
 */
final class Checks {
  private static final Log LOG = LogFactory.getLog(Checks.class);
  private static final String PREPOST = "org.springframework.security.access.prepost.";

  private final Declaration declared;
  private final AnnotatedMethod method;
  private final Operation operation;
  private final boolean onWebFlux;

  Checks(Declaration declared, BeanFactory beans) {
    this.declared = declared;
    this.method = declared.method;
    this.operation = declared.operation;
    // WebFlux looks its dispatcher up by this name.
    this.onWebFlux = beans.containsBean("webHandler");
  }

  static void refuseIf(boolean wrong, String reasonAndFix) {
    if (wrong) {
      throw new IllegalArgumentException(reasonAndFix);
    }
  }

  void run(MethodTransaction transaction) {
    refuseIf(
        method.has(Bean.class.getName()),
        "on a @Bean method it would guard the bean's creation, not its work; put it on a method of the bean. A function for messages calls a method that has @HandlesMessages too");
    refuseIf(
        !method.isOverridable(),
        "a proxy cannot intercept a private, static or final method; make it an ordinary public one");
    if (!declared.coverage.isEveryCall()) {
      Controllers.obstacleToProxy(method.beanClass()).ifPresent(reason -> refuseIf(true, reason));
    }
    KotlinChecks.run(declared);
    switch (declared.type) {
      case IDEMPOTENCY_KEY -> checkIdempotencyKey();
      case SUBMIT_TOKEN -> checkSubmitToken();
      case DEBOUNCE -> checkDebounce();
      case LISTENER -> ListenerChecks.run(declared);
      case NO_REPEAT_SUBMIT -> {
        refuseListener();
        checkResult();
      }
      case IDEMPOTENT -> checkResult();
    }
    if (operation.resumable()) {
      ResumableChecks.run(declared, transaction);
    }
    checkSettings();
    if (declared.type != Policy.Type.DEBOUNCE) {
      warnOfUnseenFailures(transaction);
      warnOfSchedule();
    }
  }

  private void warnOfSchedule() {
    if (method.has(Scheduled.class.getName()) || method.has(Schedules.class.getName())) {
      LOG.warn(
          method
              + " is @Scheduled, and the guard cannot tell one tick from the next: ticks within the ttl are duplicates, and each refusal is logged as an error. To run each tick on one instance, use ShedLock's @SchedulerLock, or Idempotency.checkAndMark with the tick's time in the key.");
    }
  }

  private void checkSettings() {
    Class<?> result = declared.resultType().toClass();
    refuseIf(
        declared.onDuplicate == OnDuplicate.SKIP
            && result != void.class
            && result != Void.class
            && !result.getName().equals("kotlin.Unit"),
        "SKIP has no " + declared.resultType() + " to return; make the method void, or use REPLAY");
    refuseIf(
        declared.alwaysReleases()
            && (operation.durable() || operation.onDuplicate() == OnDuplicate.REPLAY),
        "releaseIf = \"true\" keeps nothing for durable or REPLAY to use; remove one of them");
    refuseIf(
        operation.durable() && declared.kind.endsLater(),
        "durable records the key in the method's transaction, which does not span the work behind a "
            + method.returnType().toClass().getSimpleName()
            + "; put @Idempotent(durable = true) on the blocking method that does the writes");
    refuseIf(
        operation.durable() && !declared.named,
        "durable needs a name, since its rows outlive the names of classes; set name");
  }

  private void checkResult() {
    ResultKind kind = declared.kind;
    refuseIf(
        kind == ResultKind.UNSEEN,
        "its work goes on after it has returned "
            + method.returnType()
            + ", and the end of that cannot be seen; return a CompletionStage, Mono or Flux, or guard the method that does the work");
    refuseIf(
        kind.endsLater() && ResultKind.of(declared.resultType()).endsLater(),
        "its work may go on behind the result, a "
            + declared.resultType()
            + ", and the end of that cannot be seen; return that result's value instead");
    refuseIf(
        kind == ResultKind.DEFERRED_RESULT
            && operation.onDuplicate() == OnDuplicate.SKIP
            && !operation.duplicateOn().isEmpty(),
        "SKIP cannot take back a duplicateOn error that is set on a DeferredResult; return a CompletableFuture");
    refuseIf(
        kind == ResultKind.STREAM && operation.onDuplicate() == OnDuplicate.REPLAY,
        "REPLAY keeps one result, not a stream; return a Mono<List<T>>");
    for (Class<?> parameter : method.method().getParameterTypes()) {
      refuseIf(
          kind.isReactive()
              && declared.comparesArguments()
              && AnnotatedMethod.isA(parameter, "org.reactivestreams.Publisher"),
          "its arguments are compared by content, which a "
              + parameter.getSimpleName()
              + " does not have yet; take the value itself");
    }
    if (kind == ResultKind.WEB_ASYNC_TASK) {
      LibraryMember.WEB_ASYNC_TASK_CALLABLE.probe();
    }
  }

  private void checkIdempotencyKey() {
    refuseIf(
        !method.isHandler(),
        "it handles no HTTP requests; move the annotation to the controller, or use @Idempotent");
    refuseIf(
        method.isAsync(),
        "an @Async handler starts away from its request; return the future of a method that does the work");
    refuseIf(
        method.isUnder(PREPOST + "PostAuthorize") || method.isUnder(PREPOST + "PostFilter"),
        "@PostAuthorize and @PostFilter cannot check a replay, which has no return value; use @PreAuthorize");
    refuseIf(declared.alwaysReleases(), "releaseIf = \"true\" keeps nothing to replay; remove it");
  }

  private void checkSubmitToken() {
    refuseIf(
        onWebFlux, "tokens need Spring MVC; on WebFlux use @IdempotencyKey or @NoRepeatSubmit");
    refuseIf(
        !method.isHandler() || method.isAsync(),
        "the token comes with the request; put it on a handler method that is not @Async");
    refuseIf(
        operation.onDuplicate() == OnDuplicate.SKIP,
        "SKIP has no page to give a second submit; use REPLAY, which gives it the first one's redirect");
    refuseIf(
        operation.onDuplicate() == OnDuplicate.REPLAY && declared.kind.endsLater(),
        "REPLAY needs a handler that has its redirect when it returns; wait for the work in the handler, or remove REPLAY");
    checkResult();
    if (operation.onDuplicate() == OnDuplicate.REPLAY
        && method.isUnder("org.springframework.web.bind.annotation.SessionAttributes")
        && method.takes("org.springframework.web.bind.support.SessionStatus")) {
      LOG.warn(
          method
              + " takes a SessionStatus. After setComplete(), a second submit fails for want of its @SessionAttributes before it can be replayed. Call setComplete() in the handler of the page that it redirects to.");
    }
  }

  private void checkDebounce() {
    refuseListener();
    Class<?> result = method.returnType().toClass();
    boolean promisesNotToBlock =
        CompletionStage.class.isAssignableFrom(result)
            ? !method.isHandler() && !method.isAsync()
            : ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null;
    refuseIf(
        !declared.kind.isReactive() && (promisesNotToBlock || (method.isHandler() && onWebFlux)),
        "each call waits on its own thread, which this method's callers do not expect; return a Mono, or use it on a Spring MVC handler, a blocking method or an @Async one");
    refuseIf(
        declared.key.isEmpty() && !method.isHandler() && method.method().getParameterCount() > 0,
        "without a key, calls about different things would replace each other; set key, such as \"#id\" or \"caller\"");
  }

  private void refuseListener() {
    refuseIf(
        method.isListener(),
        "a listener would have each refused message delivered again; use @Idempotent with a key");
  }

  private void warnOfUnseenFailures(MethodTransaction transaction) {
    if (method.takes("io.grpc.stub.StreamObserver")) {
      LOG.warn(
          method
              + " answers through a StreamObserver, which the guard does not see, so its key completes even after onError. Guard the method that does the work, and let that throw.");
    }
    if (operation.durable()
        || declared.replayErrors
        || declared.type == Policy.Type.NO_REPEAT_SUBMIT) {
      return;
    }
    for (Class<?> exception : method.method().getExceptionTypes()) {
      boolean keepsKey =
          Stream.concat(operation.keepOn().stream(), operation.duplicateOn().stream())
              .anyMatch(type -> type.isAssignableFrom(exception));
      if (!keepsKey && transaction.commitsOn(exception)) {
        LOG.warn(
            method
                + " declares "
                + exception.getName()
                + ", which commits its transaction and yet releases its key, so a retry would write again. Add it to rollbackFor or keepOn, or set durable.");
      }
    }
  }
}
