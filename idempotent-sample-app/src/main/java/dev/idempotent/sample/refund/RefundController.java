package dev.idempotent.sample.refund;

import dev.idempotent.Idempotent;
import dev.idempotent.sample.wallet.Wallet;
import dev.idempotent.sample.wallet.Wallets;
import jakarta.validation.Valid;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class RefundController {
  private final Wallets wallets;

  RefundController(Wallets wallets) {
    this.wallets = wallets;
  }

  // The key names the refund, not the clerk, and commits with the money.
  @PostMapping("/api/refunds")
  @Idempotent(name = "approve-refund", key = "#refund.refundId", durable = true)
  @Transactional
  Wallet approve(@Valid @RequestBody Refund refund) {
    return wallets.credit(refund.userId(), refund.amount());
  }
}
