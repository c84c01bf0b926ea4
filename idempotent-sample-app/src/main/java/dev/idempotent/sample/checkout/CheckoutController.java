package dev.idempotent.sample.checkout;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.sample.order.Orders;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.validation.Valid;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
class CheckoutController {
  private final Orders orders;
  private final SubmitTokens tokens;

  CheckoutController(Orders orders, SubmitTokens tokens) {
    this.orders = orders;
    this.tokens = tokens;
  }

  @GetMapping("/checkout")
  String show(@RequestParam String userId, @RequestParam long productId, Model model) {
    String orderId = UUID.randomUUID().toString();
    model.addAttribute(new CheckoutForm(userId, orderId, productId, 1));
    model.addAttribute("token", tokens.issue());
    return "checkout";
  }

  // Only success spends the token: a form that comes back with errors keeps it.
  @PostMapping("/checkout")
  @SubmitToken
  String submit(@Valid CheckoutForm form, BindingResult errors) {
    try {
      if (!errors.hasErrors()) {
        return "redirect:/checkout/" + orders.place(form.toOrder()).id();
      }
    } catch (BusinessException e) {
      errors.reject(e.getDetailMessageCode());
    } catch (DuplicateKeyException e) {
      errors.reject("checkout.duplicate");
    }
    return "checkout";
  }

  @GetMapping("/checkout/{id}")
  String confirm(@PathVariable long id, Model model) {
    model.addAttribute(orders.require(id));
    return "confirmation";
  }
}
