package dev.idempotent.benchmarks;

import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Redis commands with no guard around them, on any client. */
final class Floors {

  private Floors() {}

  static boolean setIfAbsent(StringRedisTemplate template, Contenders.Order order) {
    return Boolean.TRUE.equals(
        template.opsForValue().setIfAbsent("idem:" + order.no(), "1", Rig.TTL));
  }

  /** Waits for the claim of a fresh key, and returns its completion. */
  static CompletableFuture<Boolean> claimAndComplete(IdempotencyStore store, byte[] result) {
    String key = "idem:" + Rig.freshOrder().no();
    store.claim(key, 1, Rig.TTL).join();
    return store.update(Change.complete(key, 1, Rig.TTL, result));
  }
}
