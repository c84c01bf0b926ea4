package dev.idempotent.sample.checkout;

import static dev.idempotent.OnDuplicate.REPLAY;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.sample.product.Product;
import dev.idempotent.sample.product.Products;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import java.util.UUID;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
class CheckoutController {
  private final Orders orders;
  private final Products products;
  private final SubmitTokens tokens;

  CheckoutController(Orders orders, Products products, SubmitTokens tokens) {
    this.orders = orders;
    this.products = products;
    this.tokens = tokens;
  }

  @ModelAttribute
  Product product(@RequestParam(defaultValue = "1") long productId) {
    return products.require(productId);
  }

  // The order number goes in the address. If Back fetches the form again, it is the same order.
  @GetMapping(path = "/checkout", params = "!orderId")
  String start(
      @RequestParam(defaultValue = "") String userId,
      @ModelAttribute(binding = false) Product product,
      RedirectAttributes address) {
    address
        .addAttribute("userId", userId)
        .addAttribute("productId", product.getId())
        .addAttribute("quantity", 1)
        .addAttribute("orderId", UUID.randomUUID());
    return "redirect:/checkout";
  }

  @GetMapping(path = "/checkout", params = "orderId")
  String show(CheckoutForm form, BindingResult errors, Model model, HttpServletResponse response) {
    response.setHeader(HttpHeaders.CACHE_CONTROL, "private, no-cache");
    model.addAttribute("token", tokens.issue());
    return "checkout";
  }

  // Only success spends the token. A second submit gets the first one's redirect.
  @PostMapping("/checkout")
  @SubmitToken(onDuplicate = REPLAY)
  String submit(@Valid CheckoutForm form, BindingResult errors) {
    try {
      if (!errors.hasErrors()) {
        return "redirect:/checkout/" + orders.place(form.toOrder()).id();
      }
    } catch (BusinessException e) {
      errors.rejectValue("quantity", e.getDetailMessageCode());
    }
    return "checkout";
  }
}
