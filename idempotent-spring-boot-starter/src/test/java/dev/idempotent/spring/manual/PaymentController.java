package dev.idempotent.spring.manual;

import dev.idempotent.spring.web.IdempotencyKey;
import java.util.UUID;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PaymentController {
  record Receipt(UUID id, long cents) {}

  @PostMapping("/payments")
  @IdempotencyKey(name = "pay")
  Receipt pay(@RequestParam long cents) {
    return new Receipt(UUID.randomUUID(), cents);
  }
}
