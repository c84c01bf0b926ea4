package dev.idempotent.spring.internal.run;

import dev.idempotent.Idempotent;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.context.request.async.WebAsyncTask;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The same method for each kind of asynchronous result. */
class Holders {

  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public CompletionStage<String> stage(String id) {
    return Job.run(id);
  }

  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public Callable<String> callable(String id) {
    return () -> Job.runBlocking(id);
  }

  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public WebAsyncTask<String> task(String id) {
    return new WebAsyncTask<>(() -> Job.runBlocking(id));
  }

  @Async
  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public CompletableFuture<String> async(String id) {
    return CompletableFuture.completedFuture(Job.runBlocking(id));
  }

  @Async
  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public Future<String> asyncFuture(String id) {
    FutureTask<String> task = new FutureTask<>(() -> Job.runBlocking(id));
    new Thread(task).start();
    return task;
  }

  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public Mono<String> mono(String id) {
    return Mono.fromFuture(Job.run(id));
  }

  @Idempotent(key = "#id", duplicateOn = ArithmeticException.class, releaseIf = "#result == 'no'")
  public Flux<String> flux(String id) {
    return Flux.just("first").concatWith(Mono.fromFuture(Job.run(id)));
  }

  enum Kind {
    STAGE,
    CALLABLE,
    TASK,
    ASYNC,
    ASYNC_FUTURE,
    MONO,
    FLUX;

    /** Calls the method, sets its work going and returns the end of that. */
    CompletableFuture<Object> start(Holders bean, String id) {
      return inBackground(
          () ->
              switch (this) {
                case STAGE -> bean.stage(id).toCompletableFuture().get();
                case CALLABLE -> bean.callable(id).call();
                case TASK -> bean.task(id).getCallable().call();
                case ASYNC -> bean.async(id).get();
                case ASYNC_FUTURE -> bean.asyncFuture(id).get();
                case MONO -> bean.mono(id).block();
                case FLUX -> bean.flux(id).blockLast();
              });
    }
  }

  private static CompletableFuture<Object> inBackground(Callable<Object> work) {
    CompletableFuture<Object> end = new CompletableFuture<>();
    new Thread(
            () -> {
              try {
                end.complete(work.call());
              } catch (Exception failure) {
                end.completeExceptionally(
                    failure instanceof ExecutionException ? failure.getCause() : failure);
              }
            })
        .start();
    return end;
  }
}
