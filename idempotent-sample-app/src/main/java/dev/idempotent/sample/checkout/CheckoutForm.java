package dev.idempotent.sample.checkout;

import dev.idempotent.sample.order.NewOrder;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;

public record CheckoutForm(
    @NotBlank @Size(max = 255) String userId,
    @NotBlank @Size(max = 255) String orderId,
    long productId,
    @NotNull @Positive Integer quantity) {

  NewOrder toOrder() {
    return new NewOrder(userId, orderId, productId, quantity);
  }
}
