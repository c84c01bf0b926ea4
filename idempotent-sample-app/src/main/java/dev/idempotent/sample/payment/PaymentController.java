package dev.idempotent.sample.payment;

import dev.idempotent.sample.wallet.Wallets;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.validation.Valid;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PaymentController {
  private final Wallets wallets;

  PaymentController(Wallets wallets) {
    this.wallets = wallets;
  }

  @PostMapping("/api/payments")
  @ResponseStatus(HttpStatus.CREATED)
  @IdempotencyKey(name = "pay-from-wallet")
  Receipt pay(@Valid @RequestBody Payment payment) {
    return Receipt.issue(payment, wallets.debit(payment.userId(), payment.amount()));
  }
}
