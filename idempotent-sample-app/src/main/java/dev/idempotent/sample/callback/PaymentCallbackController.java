package dev.idempotent.sample.callback;

import dev.idempotent.sample.order.Order;
import dev.idempotent.sample.order.OrderStatus;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.sample.wallet.Wallets;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A real shop also checks the provider's signature, and refunds an order paid once cancelled. */
@RestController
public class PaymentCallbackController {
  public static final long CASHBACK = 2_00;

  private final Orders orders;
  private final Wallets wallets;

  PaymentCallbackController(Orders orders, Wallets wallets) {
    this.orders = orders;
    this.wallets = wallets;
  }

  // A repeat gets 200 too, or the provider would keep calling.
  @PostMapping("/api/orders/{id}/payment-callback")
  @Transactional
  Order paid(@PathVariable long id) {
    if (orders.advance(id, OrderStatus.PAID)) {
      wallets.credit(orders.require(id).userId(), CASHBACK);
    }
    return orders.require(id);
  }
}
