package dev.idempotent.sample.coupon;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.sample.wallet.Wallet;
import dev.idempotent.sample.wallet.Wallets;
import jakarta.validation.Valid;
import java.util.Locale;
import org.springframework.context.MessageSource;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CouponController {
  private final JdbcClient jdbc;
  private final Wallets wallets;
  private final MessageSource messages;

  CouponController(JdbcClient jdbc, Wallets wallets, MessageSource messages) {
    this.jdbc = jdbc;
    this.wallets = wallets;
    this.messages = messages;
  }

  @PostMapping("/api/coupons")
  @Transactional
  Wallet claim(@Valid @RequestBody CouponClaim claim, Locale locale) {
    try {
      jdbc.sql("insert into coupons (user_id) values (?)").param(claim.userId()).update();
    } catch (DuplicateKeyException e) {
      throw new DuplicateRequestException(messages.getMessage("coupon.duplicate", null, locale));
    }
    return wallets.credit(claim.userId(), CouponClaim.VALUE);
  }
}
