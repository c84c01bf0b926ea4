package com.example.outside.web;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.net.URI;
import java.util.UUID;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Orders {
  public record Order(String id) {}

  @PostMapping("/orders")
  @Idempotent(key = "#order.id", name = "place-order")
  public Order place(@RequestBody Order order) {
    return order;
  }

  @PostMapping("/comments")
  @NoRepeatSubmit(ttl = 600)
  public Order comment(@RequestBody Order order) {
    return order;
  }

  @PostMapping("/payments")
  @IdempotencyKey
  public ResponseEntity<UUID> pay(@RequestBody Order order) {
    UUID receipt = UUID.randomUUID();
    return ResponseEntity.created(URI.create("/payments/" + receipt)).body(receipt);
  }
}
