package dev.idempotent.sample.wallet;

import dev.idempotent.sample.BusinessException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Wallets {
  private final JdbcClient jdbc;

  Wallets(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Wallet require(String userId) {
    return jdbc.sql("select * from wallets where user_id = ?")
        .param(userId)
        .query(Wallet.class)
        .optional()
        .orElseThrow(() -> new BusinessException(HttpStatus.NOT_FOUND, "no_such_wallet"));
  }

  @Transactional
  public Wallet credit(String userId, long amount) {
    return add(userId, amount);
  }

  @Transactional
  public Wallet debit(String userId, long amount) {
    Wallet wallet = add(userId, -amount);
    if (wallet.balance() < 0) {
      throw new BusinessException(HttpStatus.UNPROCESSABLE_CONTENT, "balance_too_low");
    }
    return wallet;
  }

  private Wallet add(String userId, long amount) {
    jdbc.sql("update wallets set balance = balance + ? where user_id = ?")
        .params(amount, userId)
        .update();
    return require(userId);
  }
}
