package dev.idempotent.sample.checkout;

import dev.idempotent.sample.order.Order;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.sample.product.Products;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

@Controller
class ConfirmationController {
  private final Orders orders;
  private final Products products;

  ConfirmationController(Orders orders, Products products) {
    this.orders = orders;
    this.products = products;
  }

  @GetMapping("/checkout/{id}")
  String confirm(@PathVariable long id, Model model) {
    Order order = orders.require(id);
    model.addAttribute(order);
    model.addAttribute("product", products.require(order.productId()));
    model.addAttribute("orderCount", orders.of(order.userId()).size());
    return "confirmation";
  }
}
