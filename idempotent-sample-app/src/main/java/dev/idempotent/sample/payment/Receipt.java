package dev.idempotent.sample.payment;

import dev.idempotent.sample.wallet.Wallet;
import java.util.UUID;

public record Receipt(String receiptId, long amount, long balance) {
  public static Receipt issue(Payment payment, Wallet wallet) {
    return new Receipt(UUID.randomUUID().toString(), payment.amount(), wallet.balance());
  }
}
