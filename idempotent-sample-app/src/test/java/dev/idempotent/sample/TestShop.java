package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop, running in this JVM on a real Redis. */
record TestShop(ConfigurableApplicationContext context) implements AutoCloseable {
  private static TestShop shared;

  static synchronized TestShop shared() {
    if (shared == null) {
      // On a slow machine, recovery must not overtake a test's retry. Nor must a pause outlast
      // an engraving's key or end a burst of drafts, which have one second each.
      shared =
          start(
              "--idempotent.recovery.after=1h",
              "--idempotent.operations.engrave.ttl=1m",
              "--idempotent.operations[debounce.dev.idempotent.sample.draft.DraftController.save].window=3s");
    }
    return shared;
  }

  static TestShop start(String... settings) {
    return new TestShop(SpringApplication.run(ShopApplication.class, arguments(0, settings)));
  }

  static String[] arguments(int port, String... settings) {
    Stream<String> common =
        Stream.of(
            "--server.port=" + port,
            "--spring.data.redis.url=redis://" + RedisServer.shared().address(),
            "--idempotent.store-timeout=20s");
    return Stream.concat(common, Stream.of(settings)).toArray(String[]::new);
  }

  /** Deletes the keys that match a pattern from the shared Redis. There must be some. */
  static void loseKeys(String pattern) {
    // A completion that is still to be written would bring its key back.
    Guard guard = shared().context().getBean(Guard.class);
    await().atMost(Duration.ofMinutes(1)).until(() -> guard.drain(Duration.ZERO));
    RedisServer redis = RedisServer.shared();
    List<String> keys = redis.cli("KEYS", "idem:shop:" + pattern).lines().toList();
    assertThat(keys).isNotEmpty().allMatch(key -> redis.cli("DEL", key).equals("1"));
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  ShopClient client() {
    return ShopClient.at(port());
  }

  @Override
  public void close() {
    context.close();
  }
}
