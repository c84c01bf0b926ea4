package com.example.upgraded;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has one field of each kind that a fingerprint treats in its own way. */
public record Order(
    String id,
    String customer,
    BigDecimal amount,
    LocalDate day,
    Speed speed,
    boolean gift,
    List<Line> lines,
    Set<String> tags,
    Map<String, String> notes,
    String coupon) {
  public enum Speed {
    EXPRESS
  }

  public record Line(long product, int quantity, double weight) {}
}
