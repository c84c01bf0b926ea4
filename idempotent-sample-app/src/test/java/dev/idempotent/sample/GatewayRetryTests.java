package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.sample.ShopClient.Answer;
import dev.idempotent.sample.ShopClient.Customer;
import dev.idempotent.servers.Child;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.servers.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** nginx gives up on a slow POST and sends it to a second JVM, which shares only Redis. */
class GatewayRetryTests {
  private static final String NGINX_CONF =
      """
      daemon off;
      user root;
      master_process off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        client_body_temp_path body;
        proxy_temp_path proxy;
        fastcgi_temp_path fastcgi;
        uwsgi_temp_path uwsgi;
        scgi_temp_path scgi;
        upstream shop {
          server 127.0.0.1:%d max_fails=0;
          server 127.0.0.1:%d backup max_fails=0;
        }
        server {
          listen 127.0.0.1:%d;
          proxy_read_timeout 2s;
          proxy_next_upstream timeout non_idempotent;
          error_page 504 @timeout;
          location / { proxy_pass http://shop; }
          location @timeout { return 504 '{}'; }
        }
      }
      """;

  private static ChildJvm secondJvm;
  private static Child nginx;
  private static ShopClient first;
  private static ShopClient second;
  private static ShopClient gateway;

  @BeforeAll
  static void startSecondShopAndGateway() throws IOException {
    int secondPort = Ports.free();
    int gatewayPort = Ports.free();
    secondJvm = ChildJvm.start(ShopApplication.class, TestShop.arguments(secondPort));
    Path directory = Scratch.directory("nginx");
    Files.writeString(
        directory.resolve("nginx.conf"),
        NGINX_CONF.formatted(TestShop.shared().port(), secondPort, gatewayPort));
    nginx =
        Programs.start(
            Programs.find("nginx", "nginx-light"),
            "-e",
            "stderr",
            "-p",
            directory.toString(),
            "-c",
            "nginx.conf");
    nginx.awaitPort(gatewayPort);
    secondJvm.awaitLine("The shop is open");
    first = TestShop.shared().client();
    second = ShopClient.at(secondPort);
    gateway = ShopClient.at(gatewayPort);
    // A cold JVM could take longer than the gateway waits.
    for (ShopClient shop : List.of(first, second)) {
      Customer customer = shop.newCustomer();
      shop.post("/api/orders", customer.order("warm-up", 1));
      shop.post("/api/orders", customer.order("warm-up", 1));
    }
  }

  @AfterAll
  static void stop() {
    nginx.close();
    secondJvm.close();
  }

  @Test
  void unguardedEachInstancePlacesTheOrder() {
    gateway.post("/unguarded/api/engravings", engravingFor("unguarded"));

    await().atMost(Duration.ofMinutes(1)).until(() -> ordersOf("unguarded") == 2);
  }

  @Test
  void guardedTheRetryIsRefusedAndOneOrderIsPlaced() {
    Answer answer = gateway.post("/api/engravings", engravingFor("guarded"));

    assertThat(answer.status()).isEqualTo(409);
    assertThat(answer.code()).isIn("request_in_progress", "duplicate_request");
    await().atMost(Duration.ofMinutes(1)).until(() -> ordersOf("guarded") == 1);
  }

  private static Map<String, Object> engravingFor(String userId) {
    return Map.of("userId", userId, "productId", 1, "text", "Tea first");
  }

  private static int ordersOf(String userId) {
    String path = "/api/orders?userId=" + userId;
    return first.get(path).size() + second.get(path).size();
  }
}
