package dev.idempotent.sample.demo;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.sample.checkout.CheckoutForm;
import dev.idempotent.sample.order.NewOrder;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.sample.product.Product;
import dev.idempotent.sample.product.Products;
import jakarta.validation.Valid;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The checkout as it would be written with no thought for duplicates. */
@Controller
class UnguardedCheckout {
  private final Orders orders;
  private final Products products;

  UnguardedCheckout(Orders orders, Products products) {
    this.orders = orders;
    this.products = products;
  }

  @ModelAttribute
  Product product(@RequestParam(defaultValue = "1") long productId) {
    return products.require(productId);
  }

  @GetMapping("/unguarded/checkout")
  String show(
      @RequestParam(defaultValue = "") String userId,
      @ModelAttribute(binding = false) Product product,
      Model model) {
    model.addAttribute(new CheckoutForm(userId, "—", product.getId(), 1));
    return "checkout";
  }

  // No token, and the order is numbered only when the form arrives.
  @PostMapping("/unguarded/checkout")
  String submit(@Valid CheckoutForm form, BindingResult errors) {
    try {
      if (!errors.hasErrors()) {
        var order = NewOrder.numbered(form.userId(), form.productId(), form.quantity());
        return "redirect:/checkout/" + orders.place(order).id();
      }
    } catch (BusinessException e) {
      errors.rejectValue("quantity", e.getDetailMessageCode());
    }
    return "checkout";
  }
}
