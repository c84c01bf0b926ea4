package dev.idempotent.sample.card;

import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.IdempotentRecovery;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.validation.Valid;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CardPaymentController {
  private final Payments payments;
  private final Provider provider;

  CardPaymentController(Payments payments, Provider provider) {
    this.payments = payments;
    this.provider = provider;
  }

  @PostMapping("/api/card-payments")
  @IdempotencyKey(name = "pay", resumable = true)
  Receipt pay(@Valid @RequestBody NewPayment request) {
    IdempotentCall call = IdempotentCall.current();
    Payment payment = call.step("open", Payment.class, () -> payments.open(request));
    return finish(call, payment);
  }

  // For a client that never comes back.
  @IdempotentRecovery("pay")
  void recover(IdempotentCall call) {
    call.resultOf("open", Payment.class).ifPresent(payment -> finish(call, payment));
  }

  private Receipt finish(IdempotentCall call, Payment payment) {
    Charge charge = call.remoteStep("charge", Charge.class, key -> provider.charge(key, payment));
    return call.step("close", Receipt.class, () -> payments.close(payment, charge));
  }
}
