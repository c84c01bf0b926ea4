package dev.idempotent.sample;

import dev.idempotent.servers.RedisServer;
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
