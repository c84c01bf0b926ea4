package dev.idempotent.brokers;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.HandlesMessages;
import org.springframework.beans.factory.annotation.Autowired;

/** A guarded service for unguarded listeners to call. */
class Notes {
  @Autowired Work work;

  @HandlesMessages
  @Idempotent(name = "note", key = "#body")
  public void take(String body) {
    work.note("service", body);
  }
}
