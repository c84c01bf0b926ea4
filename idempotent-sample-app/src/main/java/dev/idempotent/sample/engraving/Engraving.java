package dev.idempotent.sample.engraving;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;

public record Engraving(
    @NotBlank @Size(max = 255) String userId,
    long productId,
    @NotBlank @Size(max = 40) String text) {}
