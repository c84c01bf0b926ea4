package dev.idempotent.sample.order;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.sample.product.Products;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Orders {
  private final JdbcClient jdbc;
  private final Products products;
  private final ApplicationEventPublisher events;

  Orders(JdbcClient jdbc, Products products, ApplicationEventPublisher events) {
    this.jdbc = jdbc;
    this.products = products;
    this.events = events;
  }

  @Transactional
  public Order place(NewOrder order) {
    long total = products.require(order.productId()).getPrice() * order.quantity();
    // Inserted first, so that a repeat of the order for the last unit is told it is a repeat.
    long id = insert(order, total);
    if (products.takeStock(order.productId(), order.quantity()) == 0) {
      throw new BusinessException(HttpStatus.UNPROCESSABLE_CONTENT, "out_of_stock");
    }
    events.publishEvent(new OrderPlaced(order.userId(), order.orderId(), total));
    return require(id);
  }

  /** True for the one caller who made the move, however many try at once. */
  public boolean advance(long id, OrderStatus next) {
    OrderStatus seen = require(id).status();
    String move = "update orders set status = ? where id = ? and status = ?";
    return seen.mayBecome(next)
        && jdbc.sql(move).params(next.name(), id, seen.name()).update() == 1;
  }

  public Order require(long id) {
    return jdbc.sql("select * from orders where id = ?")
        .param(id)
        .query(Order.class)
        .optional()
        .orElseThrow(() -> new BusinessException(HttpStatus.NOT_FOUND, "no_such_order"));
  }

  public Optional<Order> find(String userId, String orderId) {
    return jdbc.sql("select * from orders where user_id = ? and order_id = ?")
        .params(userId, orderId)
        .query(Order.class)
        .optional();
  }

  public List<Order> of(String userId) {
    return jdbc.sql("select * from orders where user_id = ? order by id")
        .param(userId)
        .query(Order.class)
        .list();
  }

  private long insert(NewOrder order, long total) {
    var key = new GeneratedKeyHolder();
    jdbc.sql(
            """
            insert into orders (user_id, order_id, product_id, quantity, total)
            values (?, ?, ?, ?, ?)""")
        .params(order.userId(), order.orderId(), order.productId(), order.quantity(), total)
        .update(key, "id");
    return Objects.requireNonNull(key.getKey()).longValue();
  }
}
