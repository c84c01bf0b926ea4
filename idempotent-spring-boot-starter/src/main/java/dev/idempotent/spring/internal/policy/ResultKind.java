package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.compat.KotlinTypes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** When a method's work ends, as its return type tells. No other code decides that. */
public enum ResultKind {
  /** When the method returns. A suspend function of this kind is awaited on its caller's thread. */
  VALUE,
  /** When its {@link CompletionStage} or, under {@code @Async}, its {@link Future} completes. */
  FUTURE,
  /** When its {@link Callable} has been run. */
  CALLABLE,
  WEB_ASYNC_TASK,
  DEFERRED_RESULT,
  /** When its Kotlin {@code Job} or {@code Deferred} completes. */
  JOB,
  /**
   * When its {@code Mono}, another library's type for at most one value, or a suspend function
   * completes.
   */
  SINGLE,
  /** When its {@code Flux}, or another library's stream, completes. */
  STREAM,
  /** Some time later, which only the end of an HTTP response can show. */
  UNSEEN;

  static final String FLOW = "kotlinx.coroutines.flow.Flow";
  static final String KOTLIN_JOB = "kotlinx.coroutines.Job";

  private static final String ASYNC = "org.springframework.web.context.request.async.";
  private static final String MVC = "org.springframework.web.servlet.mvc.method.annotation.";

  /** These and their subtypes stand for work that goes on, also where Reactor is absent. */
  private static final List<String> HOLDERS =
      List.of(
          "java.util.concurrent.Future",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Callable",
          "java.util.concurrent.Flow$Publisher",
          "org.reactivestreams.Publisher",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.smallrye.mutiny.Uni",
          FLOW,
          ASYNC + "DeferredResult",
          ASYNC + "WebAsyncTask",
          MVC + "ResponseBodyEmitter",
          MVC + "StreamingResponseBody");

  public boolean endsLater() {
    return this != VALUE;
  }

  public boolean isReactive() {
    return this == SINGLE || this == STREAM;
  }

  /** Returns the type of the work's result: the {@code T} of a {@code Future<T>}. */
  public ResolvableType resultOf(AnnotatedMethod method) {
    ResolvableType declared = method.returnType();
    if (this == VALUE || (this == SINGLE && method.suspends())) {
      return Objects.requireNonNullElse(KotlinTypes.inUnboxedResult(method.method()), declared);
    }
    return this == JOB && !declared.hasGenerics()
        ? ResolvableType.forClass(void.class)
        : declared.getGeneric();
  }

  /**
   * Returns the kind under these settings, some of which need the work's end on the caller's
   * thread.
   */
  ResultKind under(AnnotatedMethod method, Policy.Type type, Operation operation) {
    boolean replaysRedirect =
        type == Policy.Type.SUBMIT_TOKEN && operation.onDuplicate() == OnDuplicate.REPLAY;
    // The first release took a job for a plain value, and so allowed these.
    return (this == JOB && (replaysRedirect || operation.durable()))
            || (this == SINGLE && replaysRedirect && method.suspends())
        ? VALUE
        : this;
  }

  static ResultKind of(AnnotatedMethod method, Policy.Type type) {
    String returned = method.returnType().toClass().getName();
    if (method.suspends()) {
      return returned.equals(FLOW) ? STREAM : type == Policy.Type.LISTENER ? VALUE : SINGLE;
    }
    if (returned.equals(KOTLIN_JOB) || returned.equals("kotlinx.coroutines.Deferred")) {
      return JOB;
    }
    return method.returnType().toClass() == Future.class && method.isAsync()
        ? FUTURE
        : of(method.returnType());
  }

  /** Types must match exactly, since the caller gets a holder of our making. */
  static ResultKind of(ResolvableType declared) {
    Class<?> type = declared.toClass();
    return switch (type.getName()) {
      case "java.util.concurrent.CompletionStage", "java.util.concurrent.CompletableFuture" ->
          FUTURE;
      case "java.util.concurrent.Callable" -> CALLABLE;
      case ASYNC + "WebAsyncTask" -> WEB_ASYNC_TASK;
      case ASYNC + "DeferredResult" -> DEFERRED_RESULT;
      case "org.springframework.http.ResponseEntity" ->
          of(declared.getGeneric()).endsLater() ? UNSEEN : VALUE;
      default ->
          HOLDERS.stream().anyMatch(holder -> AnnotatedMethod.isA(type, holder))
              ? ofHolder(type)
              : VALUE;
    };
  }

  private static ResultKind ofHolder(Class<?> type) {
    boolean hasReactor =
        ClassUtils.isPresent("reactor.core.publisher.Flux", ResultKind.class.getClassLoader());
    ReactiveAdapter adapter =
        hasReactor ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) : null;
    if (adapter == null || adapter.getReactiveType() != type) {
      return UNSEEN;
    }
    return adapter.isMultiValue() ? STREAM : SINGLE;
  }
}
