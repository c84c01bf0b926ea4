package com.example.outside.readme;

import dev.idempotent.Idempotent;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

// The README's first example.
@RestController
public class OrderController {
  public record Order(String userId, String orderId) {}

  @PostMapping("/orders")
  @Idempotent(key = "{#order.userId, #order.orderId}")
  public Order place(@RequestBody Order order) {
    // Save the order here.
    return order;
  }
}
