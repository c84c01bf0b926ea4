package dev.idempotent.spring.testing;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A plain client for a test application. */
public record Http(String url) {

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Posts JSON; headers come as name, value, name, value. */
  public HttpResponse<String> post(String path, String json, String... headers) {
    return postAsync(path, json, headers).join();
  }

  public CompletableFuture<HttpResponse<String>> postAsync(
      String path, String json, String... headers) {
    return send(
        request(path)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)),
        headers);
  }

  public HttpResponse<String> get(String path, String... headers) {
    return send(request(path), headers).join();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url + path)).timeout(Duration.ofSeconds(60));
  }

  private static CompletableFuture<HttpResponse<String>> send(
      HttpRequest.Builder request, String... headers) {
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
