package com.example.outside.readme;

import dev.idempotent.Idempotent;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The README's first example, with what it takes for granted. */
@RestController
public class OrderController {
  public record NewOrder(String userId, String orderId) {}

  public record Order(String id) {}

  interface Orders {
    Order place(NewOrder order);
  }

  private final Orders orders = order -> new Order(order.orderId());

  @PostMapping("/orders")
  @Idempotent(key = "{#order.userId, #order.orderId}")
  public Order place(@RequestBody NewOrder order) {
    return orders.place(order);
  }
}
