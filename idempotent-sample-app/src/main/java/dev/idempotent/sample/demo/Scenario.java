package dev.idempotent.sample.demo;

import static dev.idempotent.sample.demo.Excerpt.java;
import static dev.idempotent.sample.demo.Excerpt.method;
import static dev.idempotent.sample.demo.Excerpt.resource;

import java.util.List;

/** A card on the page. Its words are in demo/messages.properties, its requests in scenarios.js. */
record Scenario(
    String number, String id, List<String> actions, List<Excerpt> guarded, Excerpt unguarded) {

  static List<Scenario> all() {
    Excerpt place = method("order/OrderController", "place");
    return List.of(
        new Scenario(
            "1",
            "order",
            List.of("double-click", "script", "careful"),
            List.of(
                place,
                resource("static/habits.js", " whileSending("),
                resource("static/habits.js", " debounce(")),
            twin("place")),
        of("2", "failure", "place", place, method("order/Orders", "place")),
        of("3", "slow", "engrave", method("engraving/EngravingController", "engrave")),
        of("4", "payment", "pay", method("payment/PaymentController", "pay")),
        new Scenario(
            "5",
            "checkout",
            List.of("run"),
            List.of(
                method("checkout/CheckoutController", "submit"),
                method("checkout/CheckoutController", "start")),
            method("demo/UnguardedCheckout", "submit")),
        of("6a", "buy-now", "buy", method("buynow/BuyNowController", "buy")),
        of("6b", "comment", "post", method("comment/CommentController", "post")),
        of("6c", "draft", "save", method("draft/DraftController", "save")),
        new Scenario(
            "7",
            "refund",
            List.of("run", "lose-keys"),
            List.of(method("refund/RefundController", "approve")),
            twin("approve")),
        of(
            "8a",
            "coupon",
            "claim",
            resource("schema.sql", "table coupons"),
            method("coupon/CouponController", "claim")),
        of(
            "8b",
            "version",
            "editStock",
            java("product/Product", "@Version"),
            method("product/ProductController", "editStock")),
        of(
            "8c",
            "callback",
            "paid",
            method("callback/PaymentCallbackController", "paid"),
            method("order/Orders", "advance"),
            method("order/OrderStatus", "mayBecome")),
        of(
            "9",
            "card",
            "payByCard",
            method("card/CardPaymentController", "pay"),
            method("card/CardPaymentController", "recover"),
            java("card/CardPaymentController", "Receipt finish(")));
  }

  private static Scenario of(String number, String id, String unguardedMethod, Excerpt... guarded) {
    return new Scenario(number, id, List.of("run"), List.of(guarded), twin(unguardedMethod));
  }

  private static Excerpt twin(String name) {
    return method("demo/UnguardedShop", name);
  }
}
