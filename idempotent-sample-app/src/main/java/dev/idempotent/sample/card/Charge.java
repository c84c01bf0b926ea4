package dev.idempotent.sample.card;

/** The provider's answer. A declined card is a result too, so that the step records it. */
public record Charge(String id, boolean approved) {}
