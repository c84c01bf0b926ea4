package dev.idempotent.spring.internal.policy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** When a method's work ends, as its return type tells. No other code decides that. */
public enum ResultKind {
  /** When the method returns. */
  VALUE,
  /** When its {@link CompletionStage} or, under {@code @Async}, its {@link Future} completes. */
  FUTURE,
  /** When its {@link Callable} has been run. */
  CALLABLE,
  WEB_ASYNC_TASK,
  DEFERRED_RESULT,
  /** When its {@code Mono}, or another library's type for at most one value, completes. */
  SINGLE,
  /** When its {@code Flux}, or another library's stream, completes. */
  STREAM,
  /** Some time later, which only the end of an HTTP response can show. */
  UNSEEN;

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
          "kotlinx.coroutines.flow.Flow",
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

  static ResultKind of(AnnotatedMethod method) {
    if (KotlinDetector.isSuspendingFunction(method.method())) {
      return UNSEEN;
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
        hasReactor && !KotlinDetector.isKotlinType(type)
            ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type)
            : null;
    if (adapter == null || adapter.getReactiveType() != type) {
      return UNSEEN;
    }
    return adapter.isMultiValue() ? STREAM : SINGLE;
  }
}
