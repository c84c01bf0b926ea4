package com.example.outside.json;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Service;

@Service
public class Quotes {
  public record Quote(UUID id, Instant at) {}

  @Idempotent(key = "#request", onDuplicate = OnDuplicate.REPLAY)
  public Optional<List<Quote>> quote(String request) {
    return Optional.of(List.of(new Quote(UUID.randomUUID(), Instant.now())));
  }
}
