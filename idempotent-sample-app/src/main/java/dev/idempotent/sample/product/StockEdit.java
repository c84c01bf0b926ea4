package dev.idempotent.sample.product;

import jakarta.validation.constraints.PositiveOrZero;

/** A clerk's new figure, and the version of the product that it was worked out from. */
public record StockEdit(@PositiveOrZero int stock, long version) {}
