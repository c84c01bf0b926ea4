package dev.idempotent.sample.wallet;

public record Wallet(String userId, long balance) {}
