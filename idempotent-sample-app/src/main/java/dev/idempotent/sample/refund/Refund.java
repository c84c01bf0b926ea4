package dev.idempotent.sample.refund;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;

public record Refund(
    @NotBlank String refundId, @NotBlank String userId, @Positive @Max(1_000_000) long amount) {}
