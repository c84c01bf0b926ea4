package dev.idempotent.sample.demo;

import dev.idempotent.sample.BusinessException;
import dev.idempotent.store.IdempotencyStore;
import jakarta.annotation.PostConstruct;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The store that the shop's guards use, seen from outside the library. */
@Component
class DemoStore {
  private static final int CONNECTION_ATTEMPTS = 10;

  private final IdempotencyStore store;
  private final String kind;
  private final String prefix;

  DemoStore(
      IdempotencyStore store,
      @Value("${idempotent.store:redis}") String kind,
      @Value("${idempotent.key-prefix}") String prefix) {
    this.store = store;
    this.kind = kind.toLowerCase(Locale.ROOT);
    this.prefix = prefix;
  }

  /**
   * On a busy machine, loading Redis's client takes longer than the store's time-out. Connecting
   * here, before the library's own check, keeps that from being logged as a failure of Redis.
   */
  @PostConstruct
  void connect() {
    for (int attempt = 0; kind.equals("redis") && attempt < CONNECTION_ATTEMPTS; attempt++) {
      if (!timesOut()) {
        return;
      }
    }
  }

  private boolean timesOut() {
    try {
      store.find(prefix).join();
      return false;
    } catch (CompletionException e) {
      return NestedExceptionUtils.getMostSpecificCause(e) instanceof TimeoutException;
    }
  }

  String kind() {
    return kind;
  }

  /** Deletes one key from Redis, as a failover might, and tells whether it was there. */
  boolean lose(String key) {
    if (!kind.equals("redis")) {
      throw new BusinessException(HttpStatus.CONFLICT, "no_redis");
    }
    return store.remove(prefix + key).join();
  }
}
