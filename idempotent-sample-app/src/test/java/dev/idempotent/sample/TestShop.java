package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop, running in this JVM on a real Redis. */
record TestShop(ConfigurableApplicationContext context) implements AutoCloseable {
  private static TestShop shared;

  static synchronized TestShop shared() {
    if (shared == null) {
      // Recovery must not overtake a test's retry on a slow machine.
      shared = start("--idempotent.recovery.after=1h");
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
