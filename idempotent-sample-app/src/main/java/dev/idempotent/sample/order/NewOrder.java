package dev.idempotent.sample.order;

import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.util.UUID;

/** The guard answers a missing user or order number with 400 {@code key_missing}. */
public record NewOrder(
    @Size(min = 1, max = 255) String userId,
    @Size(min = 1, max = 255) String orderId,
    long productId,
    @Positive int quantity) {

  /** An order that the shop numbers itself. Each call gives another, so no index can match it. */
  public static NewOrder numbered(String userId, long productId, int quantity) {
    return new NewOrder(userId, UUID.randomUUID().toString(), productId, quantity);
  }
}
