package dev.idempotent.sample.order;

public record OrderPlaced(String userId, String orderId, long total) {}
