package com.example.outside.endings;

import dev.idempotent.spring.web.IdempotencyKey;
import java.util.concurrent.CompletableFuture;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A request that duplicates wait for, until another request lets it end. */
@RestController
public class Crowd {
  private final CompletableFuture<String> report = new CompletableFuture<>();

  @PostMapping("/report")
  @IdempotencyKey(waitFor = "10m")
  public String report() {
    return report.join();
  }

  @GetMapping("/finish")
  public boolean finish() {
    return report.complete("ready");
  }
}
