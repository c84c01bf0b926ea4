package com.example.upgraded;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import org.springframework.context.annotation.Profile;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/** Those of {@link MvcHandlers} that WebFlux can have, at the same paths. */
@RestController
@Profile("webflux")
public class WebFluxHandlers {
  private final Work work;

  WebFluxHandlers(Work work) {
    this.work = work;
  }

  @PostMapping("/key-of-parts")
  @Idempotent(name = "orders:place", key = "{caller, #order.customer, #order.id}")
  public Mono<Receipt> keyOfParts(@RequestBody Order order) {
    return work.runReactively();
  }

  @PostMapping("/fingerprint")
  @Idempotent
  public Mono<Receipt> fingerprint(@RequestBody Order order) {
    return work.runReactively();
  }

  @PostMapping("/replay")
  @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
  public Mono<ResponseEntity<Receipt>> replay(@RequestBody Order order) {
    return work.runReactively().map(Receipt::created);
  }

  @PostMapping("/header")
  @IdempotencyKey
  public Mono<ResponseEntity<Receipt>> header(@RequestBody Order order) {
    return work.runReactively().map(Receipt::created);
  }

  @PostMapping("/no-repeat-form")
  @NoRepeatSubmit(ttl = 600)
  public Mono<Receipt> noRepeatForm(@ModelAttribute Comment comment) {
    return work.runReactively();
  }

  @PostMapping("/no-repeat-query")
  @NoRepeatSubmit(ttl = 600)
  public Mono<Receipt> noRepeatQuery(@RequestParam String id) {
    return work.runReactively();
  }

  @GetMapping("/session")
  public void startSession(WebSession session) {
    session.getAttributes().put("visited", true);
  }
}
