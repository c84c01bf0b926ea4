package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * A real Redis behind a stand-in for the rule of Alibaba Cloud's proxy on how scripts name keys.
 */
@Tag("server")
class ProxyScriptsTest {

  private static final Pattern KEY_IN_AN_EXPRESSION =
      Pattern.compile("redis\\.p?call\\('\\w+', (?!KEYS\\[\\d+])");

  @Test
  void outcomesAreWrittenOneByOne() {
    LettuceConnectionFactory factory =
        new LettuceConnectionFactory(RedisServer.shared().host(), RedisServer.shared().port());
    factory.start();
    Duration ttl = Duration.ofMinutes(1);
    try (Commands real = Commands.of(factory, ttl);
        RedisIdempotencyStore store = new RedisIdempotencyStore(factory, ttl)) {
      Updates updates = new Updates(strict(real));
      List<String> keys = Stream.generate(() -> UUID.randomUUID().toString()).limit(3).toList();
      keys.forEach(key -> store.claim(key, 1, ttl).join());

      assertThat(updates.write(Change.release(keys.get(0), 1)).join()).isTrue();
      assertThat(
              updates.writeAll(
                  List.of(
                      Change.release(keys.get(1), 1),
                      Change.complete(keys.get(2), 1, ttl, new byte[0]))))
          .allMatch(CompletableFuture::join);

      assertThat(updates.isSharded()).isTrue();
      assertThat(keys)
          .map(key -> store.find(key).join().map(Entry::state).orElse(null))
          .containsExactly(null, null, State.DONE);
    } finally {
      factory.destroy();
    }
  }

  private static Commands strict(Commands real) {
    return new Commands() {
      @Override
      public CompletableFuture<byte[]> eval(
          byte[] script, List<byte[]> keys, List<byte[]> arguments) {
        return KEY_IN_AN_EXPRESSION.matcher(new String(script, UTF_8)).find()
            ? CompletableFuture.failedFuture(
                new IOException(
                    "ERR bad lua script for redis cluster, all the keys that the script uses should be passed using the KEYS array"))
            : real.eval(script, keys, arguments);
      }

      @Override
      public void close() {}
    };
  }
}
