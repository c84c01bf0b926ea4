package dev.idempotent.sample.checkout;

import dev.idempotent.IdempotencyException;
import dev.idempotent.sample.order.Orders;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.ModelAndView;

/** Leads on from a refused checkout: to its order if there is one, or else back to the form. */
@ControllerAdvice(assignableTypes = CheckoutController.class)
class RefusedForms {
  private final Orders orders;

  RefusedForms(Orders orders) {
    this.orders = orders;
  }

  /** The form has expired, was changed after it was sent, or Redis is down. */
  @ExceptionHandler
  ModelAndView refusedByTheGuard(IdempotencyException refusal, WebRequest form) {
    Map<String, ?> page = Map.of("reason", String.valueOf(refusal.getMessage()), "reopen", true);
    return confirmationOf(form)
        .orElse(new ModelAndView("error", page, HttpStatusCode.valueOf(refusal.getStatus())));
  }

  /** A form that was fetched again has a new token, but its old order number. */
  @ExceptionHandler
  ModelAndView refusedByTheIndex(DuplicateKeyException refusal, WebRequest form) {
    return confirmationOf(form).orElseThrow(() -> refusal);
  }

  private Optional<ModelAndView> confirmationOf(WebRequest form) {
    return orders
        .find(field(form, "userId"), field(form, "orderId"))
        .map(order -> new ModelAndView("redirect:/checkout/" + order.id() + "?repeat=true"));
  }

  private static String field(WebRequest form, String name) {
    return Objects.toString(form.getParameter(name), "");
  }
}
