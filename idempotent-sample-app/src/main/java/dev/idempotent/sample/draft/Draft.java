package dev.idempotent.sample.draft;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;

public record Draft(
    @NotBlank @Size(max = 255) String userId, @NotNull @Size(max = 500) String text) {}
