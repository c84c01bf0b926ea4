package dev.idempotent.spring.internal.http.servlet;

import dev.idempotent.spring.web.IdempotencyKey;
import java.math.BigDecimal;
import java.net.URI;
import java.util.UUID;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The manual's example. */
@RestController
class PaymentController {

  @PostMapping("/payments")
  @IdempotencyKey
  public ResponseEntity<Receipt> pay(@RequestBody Payment payment) {
    Receipt receipt = charge(payment);
    return ResponseEntity.created(URI.create("/payments/" + receipt.id())).body(receipt);
  }

  private static Receipt charge(Payment payment) {
    return new Receipt(UUID.fromString(Till.work(Handlers.key())), payment.amount());
  }

  record Payment(BigDecimal amount, String currency) {}

  record Receipt(UUID id, BigDecimal amount) {}
}
