package com.example.outside.endings;

import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The ways in which a request can end, for servlet containers to differ about. */
@RestController
public class Endings {
  private final AtomicInteger runs = new AtomicInteger();

  @GetMapping("/runs")
  public int runsSinceLastAsked() {
    return runs.getAndSet(0);
  }

  @PostMapping("/default/now/{how}")
  @IdempotencyKey
  public void now(@PathVariable String how, HttpServletResponse response) throws IOException {
    switch (how) {
      case "redirects" -> response.sendRedirect("/" + work(how));
      case "sendsError" -> response.sendError(402, work(how));
      default -> response.getWriter().write(work(how));
    }
  }

  @PostMapping("/default/future/{how}")
  @IdempotencyKey
  public CompletableFuture<String> future(@PathVariable String how) {
    return CompletableFuture.supplyAsync(() -> work(how));
  }

  @PostMapping("/default/callable/{how}")
  @IdempotencyKey
  public Callable<String> callable(@PathVariable String how) {
    return () -> work(how);
  }

  @PostMapping("/replayErrors/now/{how}")
  @IdempotencyKey(replayErrors = true)
  public void nowKept(@PathVariable String how, HttpServletResponse response) throws IOException {
    now(how, response);
  }

  @PostMapping("/replayErrors/future/{how}")
  @IdempotencyKey(replayErrors = true)
  public CompletableFuture<String> futureKept(@PathVariable String how) {
    return future(how);
  }

  @PostMapping("/replayErrors/callable/{how}")
  @IdempotencyKey(replayErrors = true)
  public Callable<String> callableKept(@PathVariable String how) {
    return callable(how);
  }

  private String work(String how) {
    runs.incrementAndGet();
    String receipt = UUID.randomUUID().toString();
    if (how.equals("throws")) {
      throw new IllegalStateException(receipt);
    }
    return receipt;
  }
}
