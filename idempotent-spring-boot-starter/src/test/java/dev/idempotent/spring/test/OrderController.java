package dev.idempotent.spring.test;

import dev.idempotent.Idempotent;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {

  @PostMapping("/orders/{id}")
  @Idempotent(key = "#id", ttl = 300)
  public String place(@PathVariable String id) {
    return "placed";
  }
}
