package dev.idempotent.sample.demo;

import dev.idempotent.sample.BusinessException;
import java.util.Locale;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** The store that the shop's guards use, seen from outside the library. */
@Component
class DemoStore {
  private final StringRedisTemplate redis;
  private final String kind;
  private final String prefix;

  DemoStore(
      StringRedisTemplate redis,
      @Value("${idempotent.store:redis}") String kind,
      @Value("${idempotent.key-prefix}") String prefix) {
    this.redis = redis;
    this.kind = kind.toLowerCase(Locale.ROOT);
    this.prefix = prefix;
  }

  String kind() {
    return kind;
  }

  /** Deletes the keys under the shop's prefix, and leaves the rest of Redis alone. */
  long loseKeys() {
    if (!kind.equals("redis")) {
      throw new BusinessException(HttpStatus.CONFLICT, "no_redis");
    }
    Assert.hasText(
        prefix, "Without idempotent.key-prefix the shop cannot tell which keys are its own");
    try (Cursor<String> keys = redis.scan(ScanOptions.scanOptions().count(1000).build())) {
      return redis.delete(keys.stream().filter(key -> key.startsWith(prefix)).toList());
    }
  }
}
