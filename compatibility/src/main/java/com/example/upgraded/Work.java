package com.example.upgraded;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** What every guarded method does. A test counts its runs, and can hold them up. */
@RestController
class Work {
  private final AtomicInteger runs = new AtomicInteger();
  private volatile CompletableFuture<Boolean> mayEnd = CompletableFuture.completedFuture(true);

  Receipt run() {
    return start().join();
  }

  Mono<Receipt> runReactively() {
    return Mono.fromFuture(this::start);
  }

  @GetMapping("/work/runs")
  int runs() {
    return runs.get();
  }

  @GetMapping("/work/hold")
  void hold() {
    mayEnd = new CompletableFuture<>();
  }

  @GetMapping("/work/resume")
  void resume() {
    mayEnd.complete(true);
  }

  private CompletableFuture<Receipt> start() {
    runs.incrementAndGet();
    return mayEnd.thenApply(ignored -> Receipt.next());
  }
}
