package com.example.upgraded;

import java.math.BigDecimal;
import java.net.URI;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.springframework.http.ResponseEntity;

/** A result. No two are equal, so an equal one has been replayed. */
public record Receipt(UUID number, BigDecimal total, OffsetDateTime time, String text) {
  static Receipt next() {
    return new Receipt(
        UUID.randomUUID(),
        new BigDecimal("19.90"),
        OffsetDateTime.now(ZoneOffset.ofHours(8)),
        "Thanks, 谢谢");
  }

  ResponseEntity<Receipt> created() {
    return ResponseEntity.created(URI.create("/receipts/" + number)).body(this);
  }
}
