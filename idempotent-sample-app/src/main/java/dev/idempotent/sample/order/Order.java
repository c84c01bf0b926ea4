package dev.idempotent.sample.order;

public record Order(
    long id,
    String userId,
    String orderId,
    long productId,
    int quantity,
    long total,
    OrderStatus status) {}
