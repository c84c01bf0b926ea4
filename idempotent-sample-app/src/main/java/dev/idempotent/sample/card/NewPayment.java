package dev.idempotent.sample.card;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;

public record NewPayment(@NotBlank @Size(max = 255) String userId, @Positive long amount) {}
