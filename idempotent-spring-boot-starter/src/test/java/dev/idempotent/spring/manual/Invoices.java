package dev.idempotent.spring.manual;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import java.time.Duration;
import org.springframework.stereotype.Service;

@Service
class Invoices {
  private final IdempotentOperation sending;

  Invoices(Idempotency idempotency) {
    sending = idempotency.operation("send-invoice").ttl(Duration.ofDays(1));
  }

  boolean sendOnce(String invoiceNo, Runnable send) {
    return sending.runOnce(invoiceNo, send::run);
  }
}
