package dev.idempotent.sample.buynow;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;

public record Purchase(@NotBlank @Size(max = 255) String userId, long productId) {}
