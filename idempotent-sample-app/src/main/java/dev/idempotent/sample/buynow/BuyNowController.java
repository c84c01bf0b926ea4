package dev.idempotent.sample.buynow;

import dev.idempotent.Idempotent;
import dev.idempotent.sample.order.NewOrder;
import dev.idempotent.sample.order.Order;
import dev.idempotent.sample.order.Orders;
import jakarta.validation.Valid;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class BuyNowController {
  private final Orders orders;

  BuyNowController(Orders orders) {
    this.orders = orders;
  }

  @PostMapping("/api/buy-now")
  @ResponseStatus(HttpStatus.CREATED)
  @Idempotent(
      name = "buy-now",
      key = "{#purchase.userId, #purchase.productId}",
      ttl = 5,
      message = "{buy-now.duplicate}")
  Order buy(@Valid @RequestBody Purchase purchase) {
    return orders.place(NewOrder.numbered(purchase.userId(), purchase.productId(), 1));
  }
}
