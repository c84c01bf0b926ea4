package dev.idempotent.spring.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.servers.RedisCluster;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Listing on Redis: under the documented ACL, and through a million keys. */
@Tag("server")
class ListingTest {
  private static final String PREFIX = "idem:";
  private static final Duration LONG = Duration.ofMinutes(10);

  /** Every thousandth key is unknown. On a cluster, each master keeps those of its own slots. */
  private static final String FILL =
      """
      for i = tonumber(ARGV[1]), ARGV[1] + 9999 do
        redis.pcall('SET', 'idem:pay:' .. i, (i % 1000 == 0 and '1:U' or '1:D') .. ':0123456789abcdef', 'PX', 3600000)
      end""";

  @Test
  void underTheDocumentedAclAListingSaysWhatElseItNeeds() {
    try (RedisServer redis = RedisServer.start()) {
      checkAcl(
          List.of(redis),
          Client.LETTUCE.application().withRedis(redis.host(), redis.port()),
          "+ping");
    }
  }

  @Test
  @Tag("long")
  void theSameOnACluster() {
    try (RedisCluster redis = RedisCluster.start()) {
      checkAcl(redis.masters(), on(redis, Client.LETTUCE), "+cluster|nodes");
    }
  }

  private static void checkAcl(List<RedisServer> masters, TestApp application, String more) {
    allow(masters, "on >secret ~idem:* +set +get +mget +pttl +del +eval +ping " + more);
    try (ConfigurableApplicationContext app =
        application
            .properties("spring.data.redis.username=app", "spring.data.redis.password=secret")
            .start()) {
      IdempotencyStore store = TestApp.store(app);
      List<String> keys = IntStream.range(0, 20).mapToObj(i -> PREFIX + i).toList();
      keys.forEach(key -> store.claim(key, 1, LONG).join());
      masters.forEach(
          master ->
              master.cli(
                  "EVAL",
                  "for i = 1, 9 do redis.pcall('LPUSH', 'idem:list' .. i, 1) redis.pcall('SET', 'idem:other' .. i, 'x') end",
                  "0"));
      assertThat(
              store
                  .overwrite(State.RUNNING, Change.complete(keys.get(0), 1, LONG, new byte[0]))
                  .join())
          .isTrue();
      assertThatThrownBy(() -> walk(store)).hasMessageContaining("allow the Redis user SCAN");

      allow(masters, "+scan +getrange");
      assertThat(walk(store)).containsExactlyInAnyOrderElementsOf(keys.subList(1, 20));

      if (masters.size() > 1) {
        allow(masters, "-cluster");
        assertThatThrownBy(() -> walk(store)).hasMessageContaining("CLUSTER NODES");
      }
    }
  }

  @Test
  @Tag("long")
  void aMillionKeysOnAClusterAreWalkedInSmallStepsByEachClient() {
    try (RedisCluster redis = RedisCluster.start()) {
      for (int start = 0; start < 1_000_000; start += 10_000) {
        for (RedisServer master : redis.masters()) {
          master.cli("EVAL", FILL, "0", "" + start);
        }
      }
      assertThat(
              redis.masters().stream()
                  .mapToInt(master -> Integer.parseInt(master.cli("DBSIZE")))
                  .sum())
          .isEqualTo(1_000_000);

      for (Client client : Client.values()) {
        try (ConfigurableApplicationContext app = on(redis, client).start()) {
          Set<String> found = new HashSet<>();
          String cursor = null;
          do {
            redis.masters().forEach(master -> master.cli("CONFIG", "RESETSTAT"));
            KeyPage page = TestApp.store(app).findNotDone(PREFIX, cursor).join();
            assertThat(redis.masters().stream().mapToInt(ListingTest::keysRead).sum())
                .isLessThan(1_100);
            found.addAll(page.entries().keySet());
            cursor = page.next();
          } while (cursor != null);
          assertThat(found)
              .as(client.name())
              .hasSize(1_000)
              .allMatch(key -> key.matches("idem:pay:(\\d+00)?0"));
        }
      }
    }
  }

  private static int keysRead(RedisServer master) {
    Matcher calls =
        Pattern.compile("cmdstat_getrange:calls=(\\d+)")
            .matcher(master.cli("INFO", "commandstats"));
    return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
  }

  private static TestApp on(RedisCluster redis, Client client) {
    return client
        .application()
        .properties("spring.data.redis.cluster.nodes=" + String.join(",", redis.nodes()));
  }

  private static void allow(List<RedisServer> masters, String rules) {
    masters.forEach(
        master -> assertThat(master.cli(("ACL SETUSER app " + rules).split(" "))).isEqualTo("OK"));
  }

  private static Set<String> walk(IdempotencyStore store) {
    Set<String> found = new HashSet<>();
    String cursor = null;
    do {
      KeyPage page = store.findNotDone(PREFIX, cursor).join();
      found.addAll(page.entries().keySet());
      cursor = page.next();
    } while (cursor != null);
    return found;
  }
}
