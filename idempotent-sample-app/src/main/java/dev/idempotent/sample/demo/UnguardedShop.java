package dev.idempotent.sample.demo;

import dev.idempotent.sample.buynow.Purchase;
import dev.idempotent.sample.callback.PaymentCallbackController;
import dev.idempotent.sample.card.NewPayment;
import dev.idempotent.sample.card.Payments;
import dev.idempotent.sample.card.Provider;
import dev.idempotent.sample.comment.Comment;
import dev.idempotent.sample.comment.Comments;
import dev.idempotent.sample.coupon.CouponClaim;
import dev.idempotent.sample.draft.Draft;
import dev.idempotent.sample.draft.Drafts;
import dev.idempotent.sample.engraving.Engraving;
import dev.idempotent.sample.engraving.Workshop;
import dev.idempotent.sample.order.NewOrder;
import dev.idempotent.sample.order.Order;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.sample.payment.Payment;
import dev.idempotent.sample.payment.Receipt;
import dev.idempotent.sample.product.Product;
import dev.idempotent.sample.product.Products;
import dev.idempotent.sample.product.StockEdit;
import dev.idempotent.sample.refund.Refund;
import dev.idempotent.sample.wallet.Wallet;
import dev.idempotent.sample.wallet.Wallets;
import jakarta.validation.Valid;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * What the page's "Unguarded" switch calls: the shop's API as it would be written with no thought
 * for duplicates, on the same services and tables.
 */
@RestController
@RequestMapping("/unguarded")
class UnguardedShop {
  private final Orders orders;
  private final Products products;
  private final Wallets wallets;
  private final Workshop workshop;
  private final Comments comments;
  private final Drafts drafts;
  private final Payments payments;
  private final Provider provider;
  private final JdbcClient jdbc;

  UnguardedShop(
      Orders orders,
      Products products,
      Wallets wallets,
      Workshop workshop,
      Comments comments,
      Drafts drafts,
      Payments payments,
      Provider provider,
      JdbcClient jdbc) {
    this.orders = orders;
    this.products = products;
    this.wallets = wallets;
    this.workshop = workshop;
    this.comments = comments;
    this.drafts = drafts;
    this.payments = payments;
    this.provider = provider;
    this.jdbc = jdbc;
  }

  // Each request gets a new order number, so the unique index cannot help either.
  @PostMapping("/api/orders")
  @ResponseStatus(HttpStatus.CREATED)
  Order place(@Valid @RequestBody NewOrder order) {
    return orders.place(NewOrder.numbered(order.userId(), order.productId(), order.quantity()));
  }

  @PostMapping("/api/engravings")
  @ResponseStatus(HttpStatus.CREATED)
  Order engrave(@Valid @RequestBody Engraving engraving) throws InterruptedException {
    return workshop.confirmAndOrder(engraving);
  }

  @PostMapping("/api/payments")
  @ResponseStatus(HttpStatus.CREATED)
  Receipt pay(@Valid @RequestBody Payment payment) {
    return Receipt.issue(payment, wallets.debit(payment.userId(), payment.amount()));
  }

  @PostMapping("/api/buy-now")
  @ResponseStatus(HttpStatus.CREATED)
  Order buy(@Valid @RequestBody Purchase purchase) {
    return orders.place(NewOrder.numbered(purchase.userId(), purchase.productId(), 1));
  }

  @PostMapping("/api/comments")
  @ResponseStatus(HttpStatus.CREATED)
  Comment post(@Valid @RequestBody Comment comment) {
    return comments.add(comment);
  }

  @PostMapping("/api/drafts")
  Draft save(@Valid @RequestBody Draft draft) {
    return drafts.save(draft);
  }

  @PostMapping("/api/refunds")
  Wallet approve(@Valid @RequestBody Refund refund) {
    return wallets.credit(refund.userId(), refund.amount());
  }

  // No row records the claim.
  @PostMapping("/api/coupons")
  Wallet claim(@Valid @RequestBody CouponClaim claim) {
    return wallets.credit(claim.userId(), CouponClaim.VALUE);
  }

  // The version is not compared, so the last writer wins.
  @PutMapping("/api/products/{id}/stock")
  Product editStock(@PathVariable long id, @Valid @RequestBody StockEdit edit) {
    jdbc.sql("update products set stock = ? where id = ?").params(edit.stock(), id).update();
    return products.require(id);
  }

  // The present status is not looked at.
  @PostMapping("/api/orders/{id}/payment-callback")
  Order paid(@PathVariable long id) {
    jdbc.sql("update orders set status = 'PAID' where id = ?").param(id).update();
    wallets.credit(orders.require(id).userId(), PaymentCallbackController.CASHBACK);
    return orders.require(id);
  }

  // Each attempt starts from the beginning, with a new key for the provider.
  @PostMapping("/api/card-payments")
  Object payByCard(@Valid @RequestBody NewPayment request) {
    var payment = payments.open(request);
    var charge = provider.charge(UUID.randomUUID().toString(), payment);
    return payments.close(payment, charge);
  }
}
