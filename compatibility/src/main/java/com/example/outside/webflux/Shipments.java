package com.example.outside.webflux;

import dev.idempotent.Idempotent;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
public class Shipments {
  @PostMapping("/shipments/{id}")
  @Idempotent(key = "#id")
  public Mono<String> ship(@PathVariable String id) {
    return Mono.just(id);
  }
}
