package dev.idempotent.sample.wallet;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
class WalletController {
  private final Wallets wallets;

  WalletController(Wallets wallets) {
    this.wallets = wallets;
  }

  @GetMapping("/api/wallets/{userId}")
  Wallet get(@PathVariable String userId) {
    return wallets.require(userId);
  }
}
