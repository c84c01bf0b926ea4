package dev.idempotent.spring.internal.http.reactive;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.run.Job;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.net.URI;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Handlers that run unchanged on Spring MVC and on WebFlux. */
@RestController
class Till {

  record Purchase(String id, int amount) {}

  record Receipt(String text) {}

  @PostMapping("/orders")
  @Idempotent(key = "#order.id")
  public Mono<String> place(@RequestBody Purchase order) {
    return work(order);
  }

  @PostMapping("/several")
  @Idempotent(key = "#order.id")
  public Flux<Receipt> several(@RequestBody Purchase order) {
    return work(order).map(Receipt::new).flux();
  }

  @PostMapping("/no-repeat")
  @NoRepeatSubmit(ttl = 300)
  public Mono<String> noRepeat(@RequestBody Purchase order) {
    return work(order);
  }

  @PostMapping("/replay")
  @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
  public Mono<ResponseEntity<Receipt>> replay(@RequestBody Purchase order) {
    return work(order).map(Receipt::new).map(ResponseEntity::ok);
  }

  @PostMapping("/own-error")
  public String ownError(@RequestBody Purchase order) {
    if (Job.hasRun(order.id())) {
      throw new DuplicateRequestException("This request has already been processed.");
    }
    return Job.run(order.id()).getNow("");
  }

  @PostMapping("/wrapped")
  public String wrapped() {
    throw new IllegalStateException("wrapper", new DuplicateRequestException("inner"));
  }

  @PostMapping("/payments")
  @IdempotencyKey
  public Mono<ResponseEntity<Receipt>> pay(@RequestBody Purchase order) {
    return work(order)
        .map(
            text ->
                ResponseEntity.created(URI.create("/payments/1"))
                    .header("Set-Cookie", "seen=1")
                    .body(new Receipt(text)));
  }

  @PostMapping("/stacked")
  @IdempotencyKey
  @NoRepeatSubmit(ttl = 300)
  @Idempotent(key = "#order.id")
  public Mono<Receipt> stacked(@RequestBody Purchase order) {
    return work(order).map(Receipt::new);
  }

  @PostMapping("/empty")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @IdempotencyKey
  public Mono<Void> empty(@RequestBody Purchase order) {
    return work(order).then();
  }

  @PostMapping("/list")
  @IdempotencyKey
  public Flux<Receipt> list(@RequestBody Purchase order) {
    return Flux.just("first").concatWith(work(order)).map(Receipt::new);
  }

  @PostMapping("/large")
  @IdempotencyKey
  public Flux<Integer> large(@RequestBody Purchase order) {
    return work(order).thenMany(Flux.range(0, 5_000));
  }

  @PostMapping("/unread")
  @IdempotencyKey(required = false)
  public Mono<String> unread(@RequestParam String id) {
    return Mono.fromFuture(Job.run(id));
  }

  @PostMapping("/restricted")
  @PreAuthorize("hasRole('CLERK')")
  @IdempotencyKey
  public Mono<String> restricted(@RequestBody Purchase order) {
    return work(order);
  }

  @PostMapping("/declined")
  @IdempotencyKey
  public Mono<ResponseEntity<String>> declined(@RequestBody Purchase order) {
    return work(order).map(ResponseEntity.status(402)::body);
  }

  @PostMapping("/replay-errors")
  @IdempotencyKey(replayErrors = true)
  public Mono<ResponseEntity<String>> replayErrors(@RequestBody Purchase order) {
    return work(order).map(ResponseEntity.status(402)::body);
  }

  @PostMapping("/unhandled")
  @IdempotencyKey(replayErrors = true)
  public Mono<String> unhandled(@RequestBody Purchase order) {
    return work(order).then(Mono.error(new ArithmeticException("nobody handles this")));
  }

  private static Mono<String> work(Purchase order) {
    return Mono.fromFuture(Job.run(order.id()));
  }

  @RestController
  static class Invoices {
    @PostMapping("/invoices")
    @Idempotent(key = "#order.id")
    public Mono<String> send(@RequestBody Purchase order) {
      return work(order);
    }
  }

  @RestControllerAdvice
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class CatchAll {
    @ExceptionHandler
    ResponseEntity<String> any(Exception failure) throws Exception {
      if (failure instanceof ArithmeticException) {
        throw failure;
      }
      return ResponseEntity.internalServerError().body("caught: " + failure.getMessage());
    }
  }

  @RestControllerAdvice(assignableTypes = Invoices.class)
  static class InvoiceAdvice {
    @ExceptionHandler
    String duplicate(DuplicateRequestException error) {
      return "advice: " + error.getCode();
    }
  }
}
