package dev.idempotent.sample.card;

/** A payment that the shop has opened. */
public record Payment(long id, String userId, long amount) {}
