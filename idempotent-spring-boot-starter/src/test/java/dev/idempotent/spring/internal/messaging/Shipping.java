package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.HandlesMessages;
import org.springframework.beans.factory.annotation.Autowired;

/** A service that unguarded listeners call. */
class Shipping {
  @Autowired Work work;

  @HandlesMessages
  @Idempotent(name = "service", key = "header('event-id') ?: #orderNo")
  public void ship(String orderNo) {
    work.run(orderNo);
  }

  @HandlesMessages
  @Idempotent(name = "line", key = "#line", lease = "1s")
  public void shipLine(String line) {
    work.run(line);
  }
}
