package dev.idempotent.sample.demo;

import dev.idempotent.store.IdempotencyStore;
import jakarta.annotation.PostConstruct;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;

/**
 * On a busy machine, loading Redis's client takes longer than the store's time-out. Connecting
 * before the library's start-up check keeps that from being logged as a failure of Redis. If Redis
 * really is away, that check still says so.
 */
@Component
@ConditionalOnProperty(name = "idempotent.store", havingValue = "redis", matchIfMissing = true)
class RedisWarmUp {
  private static final int ATTEMPTS = 10;

  private final ObjectProvider<IdempotencyStore> store;
  private final String prefix;

  RedisWarmUp(
      ObjectProvider<IdempotencyStore> store, @Value("${idempotent.key-prefix}") String prefix) {
    this.store = store;
    this.prefix = prefix;
  }

  @PostConstruct
  void connect() {
    int attempts = 1;
    while (timesOut() && attempts < ATTEMPTS) {
      attempts++;
    }
  }

  private boolean timesOut() {
    try {
      store.ifAvailable(redis -> redis.find(prefix).join());
      return false;
    } catch (CompletionException e) {
      return NestedExceptionUtils.getMostSpecificCause(e) instanceof TimeoutException;
    }
  }
}
