package dev.idempotent.sample;

import dev.idempotent.servers.Ports;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Talks JSON to a shop, or to a gateway before one. */
record ShopClient(String url) {
  private static final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Answer(int status, JsonNode body) {
    String code() {
      return body.path("code").asString();
    }

    String detail() {
      return body.path("detail").asString();
    }
  }

  /** A customer with a balance of 100.00, and a product with a stock of 20. */
  record Customer(String userId, long productId) {
    Map<String, Object> order(String orderId, int quantity) {
      return Map.of(
          "userId", userId, "orderId", orderId, "productId", productId, "quantity", quantity);
    }

    String checkoutPath() {
      return "/checkout?userId=%s&productId=%d".formatted(userId, productId);
    }
  }

  static ShopClient at(int port) {
    return new ShopClient("http://" + Ports.HOST + ":" + port);
  }

  Customer newCustomer() {
    return JsonMapper.shared().treeToValue(post("/demo/runs", "").body(), Customer.class);
  }

  int stock(Customer customer) {
    return get("/api/products/" + customer.productId()).path("stock").asInt();
  }

  JsonNode get(String path) {
    return send("GET", path, "").join().body();
  }

  Answer post(String path, Object body) {
    return send("POST", path, body).join();
  }

  /** A string is sent as it is, anything else as JSON. Headers are pairs of name and value. */
  CompletableFuture<Answer> send(String method, String path, Object body, String... headers) {
    String json = body instanceof String text ? text : JsonMapper.shared().writeValueAsString(body);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", "application/json")
            .header("Accept-Language", "en")
            .timeout(Duration.ofMinutes(1))
            .method(method, HttpRequest.BodyPublishers.ofString(json));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(
            response ->
                new Answer(response.statusCode(), JsonMapper.shared().readTree(response.body())));
  }
}
