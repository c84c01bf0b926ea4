package dev.idempotent.spring.internal.http.problem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import tools.jackson.databind.json.JsonMapper;

class RequestKeyTest {

  private static final String PREFIX = UUID.randomUUID() + ":";
  private static List<ConfigurableApplicationContext> instances;
  private static Http one;
  private static Http other;

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    instances =
        Stream.generate(
                () ->
                    TestApp.of(Shop.class)
                        .withMvc()
                        .properties("idempotent.key-prefix=" + PREFIX)
                        .start())
            .limit(2)
            .toList();
    one = new Http(TestApp.url(instances.get(0)));
    other = new Http(TestApp.url(instances.get(1)));
  }

  @AfterAll
  static void stop() {
    instances.forEach(ConfigurableApplicationContext::close);
  }

  @Test
  void theSameRequestReorderedRunsOnceOnTwoInstances() {
    assertThat(
            one.post("/carts/" + id + "?a=1&b=2", "{\"user\":1,\"items\":{\"tea\":2,\"cup\":1}}")
                .statusCode())
        .isEqualTo(200);
    assertThat(
            other
                .post(
                    "/carts/" + id + "?b=2&a=1",
                    "{ \"items\": {\"cup\": 1, \"tea\": 2},\n \"user\": 1 }")
                .statusCode())
        .isEqualTo(409);
  }

  @Test
  void anotherPathQueryBodyOrCallerRuns() {
    String path = "/carts/" + id;

    assertThat(
            List.of(
                one.post(path, "{\"user\":1}"),
                one.post(path + "2", "{\"user\":1}"),
                one.post(path + "?a=1&a=2", "{\"user\":1}"),
                one.post(path + "?a=2&a=1", "{\"user\":1}"),
                one.post(path, "{\"user\":2}"),
                one.post(path, "{\"user\":1}", "Authorization", "Bearer ann"),
                one.post(path, "{\"user\":1}", "authorization", "Bearer bob")))
        .extracting(HttpResponse::statusCode)
        .containsOnly(200);
  }

  @Test
  void anUploadCountsByItsContentAndCanStillBeRead() {
    assertThat(upload(id).body()).isEqualTo(id);
    assertThat(upload(id).statusCode()).isEqualTo(409);
    assertThat(upload(id + "2").body()).isEqualTo(id + "2");
  }

  @Test
  @Tag("server")
  void ordersWithoutANumberAreRefusedAndNothingIsStored() {
    assertThat(one.post("/orders", "{\"userId\":\"" + id + "\"}").statusCode()).isEqualTo(400);
    assertThat(one.post("/orders", "{\"userId\":\"" + id + "\",\"no\":null}").statusCode())
        .isEqualTo(400);

    assertThat(RedisServer.shared().cli("KEYS", PREFIX + "*" + id + "*")).isBlank();
  }

  @Test
  @Tag("server")
  void anyTextIsAKey() {
    List<String> numbers =
        List.of(
            "订单一",
            "订单二",
            "😀",
            "{a}",
            "a\r\nSET b 1",
            "a\nSET b 1",
            "\0",
            "*",
            "x".repeat(1 << 20),
            "x".repeat(1 << 20) + "y");

    for (int expected : List.of(200, 409)) {
      for (String no : numbers) {
        assertThat(
                one.post("/orders", JsonMapper.shared().writeValueAsString(new Purchase(id, no)))
                    .statusCode())
            .isEqualTo(expected);
      }
    }
    assertThat(RedisServer.shared().cli("KEYS", PREFIX + "order:*").lines())
        .hasSameSizeAs(numbers)
        .allMatch(key -> key.length() < 150);
  }

  @Test
  @Tag("server")
  void aHeaderIsFoundInAnyCase() {
    assertThat(one.post("/pings", "", "X-REQUEST-ID", id).statusCode()).isEqualTo(200);
    assertThat(one.post("/pings", "", "x-request-id", id).statusCode()).isEqualTo(409);

    assertThat(RedisServer.shared().cli("EXISTS", PREFIX + "ping:address=127.0.0.1:" + id))
        .isEqualTo("1");
  }

  private static HttpResponse<String> upload(String content) {
    String boundary = UUID.randomUUID().toString();
    String body =
        "--%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\n%s\r\n--%1$s--\r\n"
            .formatted(boundary, content);
    return one.post("/uploads", body, "Content-Type", "multipart/form-data; boundary=" + boundary);
  }

  record Purchase(String userId, String no) {}

  record Upload(MultipartFile file) {}

  static class Cart {
    public int user;
    public Map<String, Integer> items;
  }

  @RestController
  static class Shop {
    @PostMapping("/carts/*")
    @Idempotent
    void cart(@RequestBody Cart cart) {}

    @PostMapping("/uploads")
    @Idempotent
    String upload(Upload form, HttpServletRequest request) throws IOException {
      return new String(form.file().getBytes(), UTF_8);
    }

    @PostMapping("/orders")
    @Idempotent(name = "order", key = "#order.userId + ':' + #order.no")
    void order(@RequestBody Purchase order) {}

    @PostMapping("/pings")
    @Idempotent(name = "ping", key = "{caller, header('X-Request-Id')}")
    void ping() {}
  }
}
