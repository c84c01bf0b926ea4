package dev.idempotent.sample.comment;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;

public record Comment(
    @NotBlank @Size(max = 255) String userId,
    long productId,
    @NotBlank @Size(max = 500) String text) {}
