package dev.idempotent.sample.card;

public record Receipt(long paymentId, long amount, String status, String chargeId) {}
