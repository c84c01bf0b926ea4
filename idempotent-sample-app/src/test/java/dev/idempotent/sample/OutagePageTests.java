package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.sample.ShopClient.Customer;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each test has a shop and a Redis of its own, to freeze or stop. */
@Tag("long")
class OutagePageTests {
  private static final String NO_REDIS = "Redis is not answering; nothing ran.";

  private final Browser browser = Browser.shared();
  private final RedisServer redis = RedisServer.start();
  private final int port = Ports.free();
  private final ShopClient shop = ShopClient.at(port);
  private ChildJvm server;

  @AfterEach
  void stop() {
    server.close();
    redis.close();
  }

  @Test
  void aFrozenRedisIsNamedByTheScenariosAndTheCheckout() {
    start("2s");
    Customer customer = shop.newCustomer();
    browser.driver.get(shop.url() + customer.checkoutPath());
    redis.freeze();

    browser.find("button").click();
    browser.awaitText("h1", NO_REDIS);
    browser.driver.get(shop.url());
    for (String scenario : List.of("payment", "checkout", "draft", "refund", "card")) {
      browser.press(scenario, "guarded", "run");
      assertThat(browser.awaitFailure(scenario)).as(scenario).isEqualTo(NO_REDIS);
    }
    assertThat(browser.texts(".status")).contains("503").doesNotContain("lost");
    browser.press("refund", "unguarded", "lose-keys");
    assertThat(browser.awaitFailure("refund")).startsWith("Redis is not answering");
    browser.driver.get(shop.url() + customer.checkoutPath());
    assertThat(browser.texts("h1")).containsExactly(NO_REDIS);
    assertThat(shop.stock(customer)).isEqualTo(20);

    redis.thaw();
    Browser.until(
        () -> {
          browser.find(".reopen").click();
          assertThat(browser.texts("h1")).containsExactly("Checkout");
        });
    browser.find("button").click();
    browser.awaitText("h1", "Thank you for your order");
  }

  @Test
  void aFrozenOrStoppedShopReplacesTheLastResultWithTheFailure() {
    start("2s");
    browser.play("order", "guarded", "double-click");

    server.freeze();
    assertThatARunFailsInView();
    server.thaw();
    browser.play("order", "guarded", "double-click");
    assertThat(browser.isInView("#order .right")).isTrue();
    server.kill();
    assertThatARunFailsInView();
  }

  @Test
  void aStartThatIsSlowerThanTheStoresTimeOutLogsNoFailureOfTheStore() {
    // A busy machine, to scale: no JVM loads Redis's client in this time.
    start("300ms");

    browser.play("buy-now", "guarded", "run");

    assertThat(server.output())
        .doesNotContain("The store failed", "The store does not answer", "Failed to introspect");
  }

  private void assertThatARunFailsInView() {
    browser.press("order", "guarded", "double-click");

    assertThat(browser.awaitFailure("order")).startsWith("The shop is not answering.");
    assertThat(browser.isInView("#order .failure")).isTrue();
    assertThat(browser.texts("#order .right, #order .accepted")).isEmpty();
  }

  private void start(String storeTimeout) {
    server =
        ChildJvm.start(
            ShopApplication.class,
            "--server.port=" + port,
            "--spring.data.redis.url=redis://" + redis.address(),
            "--idempotent.store-timeout=" + storeTimeout);
    server.awaitLine("The shop is open");
    browser.driver.get(shop.url() + "/?lang=en");
  }
}
