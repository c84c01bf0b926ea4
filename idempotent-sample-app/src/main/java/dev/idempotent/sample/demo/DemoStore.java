package dev.idempotent.sample.demo;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.store.IdempotencyStore;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The store that the shop's guards use, seen from outside the library. */
@Component
class DemoStore {
  private final ObjectProvider<IdempotencyStore> store;
  private final String kind;
  private final String prefix;

  DemoStore(
      ObjectProvider<IdempotencyStore> store,
      @Value("${idempotent.store:redis}") String kind,
      @Value("${idempotent.key-prefix}") String prefix) {
    this.store = store;
    this.kind = kind.toLowerCase(Locale.ROOT);
    this.prefix = prefix;
  }

  String kind() {
    return kind;
  }

  /** Deletes one key from Redis, as a failover might, and tells whether it was there. */
  boolean lose(String key) {
    IdempotencyStore redis = store.getIfAvailable();
    if (redis == null || !kind.equals("redis")) {
      throw new BusinessException(HttpStatus.CONFLICT, "no_redis");
    }
    try {
      return redis.remove(prefix + key).join();
    } catch (CompletionException e) {
      throw new BusinessException(HttpStatus.SERVICE_UNAVAILABLE, "redis_silent");
    }
  }
}
