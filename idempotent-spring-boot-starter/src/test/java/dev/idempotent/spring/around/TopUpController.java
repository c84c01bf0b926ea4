package dev.idempotent.spring.around;

import dev.idempotent.Idempotent;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

// The guide's example.
@RestController
class TopUpController {
  @PostMapping("/top-ups")
  @Idempotent(key = "#no")
  Result<Long> topUp(@RequestParam String no, @RequestParam long cents) {
    return cents > 0 ? Result.ok(cents) : Result.fail(500, "Invalid amount");
  }
}
