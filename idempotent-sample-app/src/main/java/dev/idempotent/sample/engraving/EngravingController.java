package dev.idempotent.sample.engraving;

import dev.idempotent.Idempotent;
import dev.idempotent.sample.order.Order;
import jakarta.validation.Valid;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class EngravingController {
  private final Workshop workshop;

  EngravingController(Workshop workshop) {
    this.workshop = workshop;
  }

  // The work takes three seconds. The ttl starts when it ends.
  @PostMapping("/api/engravings")
  @ResponseStatus(HttpStatus.CREATED)
  @Idempotent(name = "engrave", key = "#engraving", ttl = 1)
  Order engrave(@Valid @RequestBody Engraving engraving) throws InterruptedException {
    return workshop.confirmAndOrder(engraving);
  }
}
