package com.example.upgraded;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.servlet.http.HttpSession;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.springframework.context.annotation.Profile;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

/** Each way to guard a Spring MVC handler. */
@RestController
@Profile("!webflux")
public class MvcHandlers {
  private final Work work;
  private final Idempotency idempotency;
  private final SubmitTokens tokens;

  MvcHandlers(Work work, Idempotency idempotency, SubmitTokens tokens) {
    this.work = work;
    this.idempotency = idempotency;
    this.tokens = tokens;
  }

  @PostMapping("/key")
  @Idempotent(key = "#order.id")
  public Receipt key(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/key-of-parts")
  @Idempotent(name = "orders:place", key = "{caller, #order.customer, #order.id}")
  public Receipt keyOfParts(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/long-key")
  @Idempotent(key = "#order.id.repeat(10)")
  public Receipt longKey(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/fingerprint")
  @Idempotent
  public Receipt fingerprint(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/replay")
  @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
  public ResponseEntity<Receipt> replay(@RequestBody Order order) {
    return work.run().created();
  }

  @PostMapping("/durable")
  @Idempotent(name = "refund", key = "#order.id", durable = true)
  @Transactional
  public Receipt durable(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/durable-replay")
  @Idempotent(name = "book", key = "#order.id", durable = true, onDuplicate = OnDuplicate.REPLAY)
  @Transactional
  public Optional<Receipt> durableReplay(@RequestBody Order order) {
    return Optional.of(work.run());
  }

  @PostMapping("/header")
  @IdempotencyKey
  public ResponseEntity<Receipt> header(@RequestBody Order order) {
    return work.run().created();
  }

  @PostMapping("/header-form")
  @IdempotencyKey
  public ResponseEntity<Receipt> headerForm(@ModelAttribute Comment comment) {
    return work.run().created();
  }

  @PostMapping("/header-upload")
  @IdempotencyKey
  public Receipt headerUpload(@RequestParam MultipartFile file) {
    return work.run();
  }

  @PostMapping("/header-durable")
  @IdempotencyKey(name = "pay", durable = true)
  @Transactional
  public ResponseEntity<Receipt> headerDurable(@RequestBody Order order) {
    return work.run().created();
  }

  @PostMapping("/no-repeat-json")
  @NoRepeatSubmit(ttl = 600)
  public Receipt noRepeatJson(@RequestBody Order order) {
    return work.run();
  }

  @PostMapping("/no-repeat-form")
  @NoRepeatSubmit(ttl = 600)
  public Receipt noRepeatForm(@ModelAttribute Comment comment) {
    return work.run();
  }

  @PostMapping("/no-repeat-query")
  @NoRepeatSubmit(ttl = 600)
  public Receipt noRepeatQuery(@RequestParam String id) {
    return work.run();
  }

  @PostMapping("/no-repeat-upload")
  @NoRepeatSubmit(ttl = 600)
  public Receipt noRepeatUpload(@RequestParam MultipartFile file) {
    return work.run();
  }

  @GetMapping("/token")
  public String issueToken() {
    return tokens.issue();
  }

  @PostMapping("/token")
  @SubmitToken
  public Receipt spendToken() {
    return work.run();
  }

  @PostMapping("/debounce/{id}")
  @Debounce(window = "3s")
  public Receipt debounce() {
    return work.run();
  }

  @PostMapping("/block")
  public Receipt block(@RequestBody Order order) {
    return idempotency.operation("import").call(order.id(), work::run);
  }

  @GetMapping("/mark/{id}")
  public boolean mark(@PathVariable String id) {
    return idempotency.checkAndMark("mail:" + id, Duration.ofMinutes(10));
  }

  @GetMapping("/forget/{id}")
  public void forget(@PathVariable String id) {
    idempotency.forget("mail:" + id);
  }

  @PostMapping("/in-doubt")
  @Idempotent(key = "#order.id", keepOn = TimeoutException.class)
  public void inDoubt(@RequestBody Order order) throws TimeoutException {
    throw new TimeoutException("The provider did not answer.");
  }

  @PostMapping("/too-large")
  @Idempotent(key = "#order.id", onDuplicate = OnDuplicate.REPLAY)
  public String tooLarge(@RequestBody Order order) {
    return "x".repeat(20_000);
  }

  @PostMapping("/metered")
  @Idempotent(name = "metered", key = "#order.id")
  public void metered(@RequestBody Order order) {}

  @GetMapping("/session")
  public void startSession(HttpSession session) {
    session.setAttribute("visited", true);
  }
}
