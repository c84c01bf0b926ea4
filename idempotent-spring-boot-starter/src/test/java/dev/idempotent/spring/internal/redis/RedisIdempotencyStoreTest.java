package dev.idempotent.spring.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.IdempotencyStoreContract;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

@Tag("server")
class RedisIdempotencyStoreTest extends IdempotencyStoreContract {

  private static LettuceConnectionFactory factory;
  private static RedisIdempotencyStore store;

  @BeforeAll
  static void connect() {
    factory =
        new LettuceConnectionFactory(RedisServer.shared().host(), RedisServer.shared().port());
    factory.start();
    store = new RedisIdempotencyStore(factory, Duration.ofSeconds(20));
  }

  @AfterAll
  static void disconnect() {
    store.close();
    factory.destroy();
  }

  @Override
  protected IdempotencyStore store() {
    return store;
  }

  @Test
  void aValueThatWeDidNotWriteKeepsItsKeyAsUnknown() {
    for (String foreign : List.of("1", "2:D:0000000000000001", "some other program's value")) {
      String key = UUID.randomUUID().toString();
      RedisServer.shared().cli("SET", key, foreign);

      assertThat(store.claim(key, 1, Duration.ofMinutes(1)).join().orElseThrow().state())
          .isEqualTo(State.UNKNOWN);
      assertThat(store.update(Change.release(key, 1)).join()).isFalse();
      assertThat(RedisServer.shared().cli("GET", key)).isEqualTo(foreign);
    }
  }
}
