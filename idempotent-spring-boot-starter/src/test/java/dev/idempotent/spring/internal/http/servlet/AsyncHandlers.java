package dev.idempotent.spring.internal.http.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** The query {@code fail} makes the work throw, and {@code hurry} makes the request time out. */
@RestController
@RequestMapping("/async")
class AsyncHandlers {

  @PostMapping("/deferred")
  @IdempotencyKey
  public DeferredResult<String> deferred(HttpServletRequest request) {
    DeferredResult<String> result = new DeferredResult<>();
    var unused =
        later(request)
            .handle(
                (id, failure) ->
                    failure == null ? result.setResult(id) : result.setErrorResult(failure));
    return result;
  }

  @PostMapping("/callable")
  @IdempotencyKey
  public Callable<String> callable(HttpServletRequest request) {
    return work(request)::get;
  }

  @PostMapping("/stage")
  @IdempotencyKey
  public CompletionStage<ResponseEntity<String>> stage(HttpServletRequest request) {
    return later(request).thenApply(id -> ResponseEntity.accepted().eTag(id).body(id));
  }

  @PostMapping("/mono")
  @IdempotencyKey
  public Mono<String> mono(HttpServletRequest request) {
    return Mono.fromFuture(later(request));
  }

  @PostMapping("/stripe-like")
  @IdempotencyKey(replayErrors = true)
  public CompletionStage<String> stripeLike(HttpServletRequest request) {
    return later(request);
  }

  @PostMapping("/stream")
  @IdempotencyKey
  public ResponseEntity<StreamingResponseBody> stream(
      HttpServletRequest request, HttpServletResponse response) {
    Supplier<String> work = work(request);
    CompletableFuture<?> handedOver = Handover.of(request);
    return ResponseEntity.ok(
        out -> {
          // Until then Spring Security adds headers, and Tomcat's are not safe for two threads.
          handedOver.join();
          out.write("first\n".getBytes(UTF_8));
          response.flushBuffer();
          out.write(work.get().getBytes(UTF_8));
        });
  }

  @PostMapping("/sized")
  @IdempotencyKey
  public ResponseEntity<StreamingResponseBody> sized(HttpServletRequest request) {
    byte[] id = work(request).get().getBytes(UTF_8);
    CompletableFuture<?> handedOver = Handover.of(request);
    return ResponseEntity.ok()
        .contentLength(id.length)
        .body(
            out -> {
              handedOver.join();
              out.write(id);
            });
  }

  @PostMapping("/events")
  @IdempotencyKey
  public SseEmitter events(HttpServletRequest request) throws IOException {
    SseEmitter events = new SseEmitter();
    events.send("first");
    var unused =
        later(request)
            .thenAccept(
                id -> {
                  try {
                    events.send(id);
                    events.complete();
                  } catch (IOException gone) {
                    events.completeWithError(gone);
                  }
                });
    return events;
  }

  private static CompletableFuture<String> later(HttpServletRequest request) {
    return CompletableFuture.supplyAsync(work(request), task -> new Thread(task).start());
  }

  private static Supplier<String> work(HttpServletRequest request) {
    String key = Handlers.key();
    boolean fails = request.getParameter("fail") != null;

    return () -> {
      String id = Till.work(key);
      if (fails) {
        throw new IllegalStateException(id);
      }
      return id;
    };
  }
}
