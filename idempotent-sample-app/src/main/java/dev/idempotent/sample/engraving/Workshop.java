package dev.idempotent.sample.engraving;

import dev.idempotent.sample.order.NewOrder;
import dev.idempotent.sample.order.Order;
import dev.idempotent.sample.order.Orders;
import java.time.Duration;
import org.springframework.stereotype.Service;

/** Stands for a slow outside service. */
@Service
public class Workshop {
  private static final Duration CONFIRMATION_TIME = Duration.ofSeconds(3);

  private final Orders orders;

  Workshop(Orders orders) {
    this.orders = orders;
  }

  public Order confirmAndOrder(Engraving engraving) throws InterruptedException {
    Thread.sleep(CONFIRMATION_TIME.toMillis());
    return orders.place(NewOrder.numbered(engraving.userId(), engraving.productId(), 1));
  }
}
