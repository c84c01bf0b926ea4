package dev.idempotent.spring.endings;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The kind of result that a guarded method has. */
enum Kind {
  VALUE(Receipt.class),
  VOID(void.class),
  ASYNC_VOID(void.class),
  ASYNC_FUTURE(CompletableFuture.class),
  FUTURE(CompletableFuture.class),
  CALLABLE(Callable.class),
  DEFERRED_RESULT(DeferredResult.class),
  MONO(Mono.class),
  FLUX(Flux.class);

  final Class<?> returnType;

  Kind(Class<?> returnType) {
    this.returnType = returnType;
  }

  boolean isAsync() {
    return this == ASYNC_VOID || this == ASYNC_FUTURE;
  }

  boolean isPublisher() {
    return this == MONO || this == FLUX;
  }

  /** Whether the work has a later part, which ends after the method's blocking transaction. */
  boolean hasLaterPart() {
    return this == FUTURE || this == CALLABLE || this == DEFERRED_RESULT;
  }
}
