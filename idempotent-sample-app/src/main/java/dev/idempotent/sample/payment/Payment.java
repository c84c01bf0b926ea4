package dev.idempotent.sample.payment;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;

public record Payment(@NotBlank String userId, @Positive long amount) {}
