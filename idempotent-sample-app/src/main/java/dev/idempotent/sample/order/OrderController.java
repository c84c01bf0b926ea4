package dev.idempotent.sample.order;

import dev.idempotent.Idempotent;
import dev.idempotent.sample.BusinessException;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.util.List;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
  record Move(@NotNull OrderStatus status) {}

  private final Orders orders;

  OrderController(Orders orders) {
    this.orders = orders;
  }

  @PostMapping("/api/orders")
  @ResponseStatus(HttpStatus.CREATED)
  @Idempotent(
      name = "place-order",
      key = "{#order.userId, #order.orderId}",
      duplicateOn = DuplicateKeyException.class)
  Order place(@Valid @RequestBody NewOrder order) {
    return orders.place(order);
  }

  @GetMapping("/api/orders")
  List<Order> list(@RequestParam String userId) {
    return orders.of(userId);
  }

  @PutMapping("/api/orders/{id}/status")
  Order move(@PathVariable long id, @Valid @RequestBody Move move) {
    boolean moved = orders.advance(id, move.status());
    Order order = orders.require(id);
    if (!moved && order.status() != move.status()) {
      throw new BusinessException(
          HttpStatus.CONFLICT, "illegal_move", order.status(), move.status());
    }
    return order;
  }
}
