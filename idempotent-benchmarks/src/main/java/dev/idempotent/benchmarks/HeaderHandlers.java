package dev.idempotent.benchmarks;

import dev.idempotent.spring.web.IdempotencyKey;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** The same empty handler behind the header, and behind Redis commands of its own. */
@RestController
class HeaderHandlers {

  private final StringRedisTemplate redis;

  HeaderHandlers(StringRedisTemplate redis) {
    this.redis = redis;
  }

  record Payment(List<Contenders.Receipt> lines) {}

  @PostMapping("/header")
  @IdempotencyKey
  public Contenders.Receipt header(@RequestBody Payment payment) {
    return payment.lines().get(0);
  }

  /** Its header has another name, or the library's filter would be a part of the baseline. */
  @PostMapping("/one-command")
  public Contenders.Receipt oneCommand(
      @RequestHeader("Request-Key") String key, @RequestBody Payment payment) {
    if (!Boolean.TRUE.equals(redis.opsForValue().setIfAbsent("idem:" + key, "1", Rig.TTL))) {
      throw new IllegalStateException("A fresh key was taken");
    }
    return payment.lines().get(0);
  }

  /** The least that a replay needs: a claim before the work, and the response stored after it. */
  @PostMapping("/two-commands")
  public Contenders.Receipt twoCommands(
      @RequestHeader("Request-Key") String key, @RequestBody Payment payment) {
    Contenders.Receipt receipt = oneCommand(key, payment);
    redis.opsForValue().set("idem:" + key, receipt.no(), Rig.TTL);
    return receipt;
  }
}
