package com.example.outside.mvc;

import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Checkout {
  private final SubmitTokens tokens;

  Checkout(SubmitTokens tokens) {
    this.tokens = tokens;
  }

  @GetMapping("/checkout")
  public String token() {
    return tokens.issue();
  }

  @PostMapping("/checkout")
  @SubmitToken
  public void submit() {}
}
