package dev.idempotent.sample.coupon;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;

public record CouponClaim(@NotBlank @Size(max = 255) String userId) {
  public static final long VALUE = 10_00;
}
