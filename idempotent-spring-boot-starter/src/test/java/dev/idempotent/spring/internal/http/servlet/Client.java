package dev.idempotent.spring.internal.http.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.IdempotencyStore;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpHeaders;

/** A clerk with one key. Bodies come back as Latin-1, so that equal text means equal bytes. */
record Client(String user, String key) {

  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Client() {
    this("clerk", UUID.randomUUID().toString());
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(TestApp.url(Till.app()) + path))
        .timeout(Duration.ofSeconds(60))
        .header("Authorization", authorization())
        .header("Idempotency-Key", key)
        .header("Content-Type", "application/json")
        .POST(BodyPublishers.ofString("{}"));
  }

  private String authorization() {
    return "Basic " + HttpHeaders.encodeBasicAuth(user, "secret", UTF_8);
  }

  HttpResponse<String> post(String path) {
    return send(request(path));
  }

  HttpResponse<String> post(String path, String json) {
    return post(path, "application/json", json);
  }

  HttpResponse<String> post(String path, String type, String body) {
    return send(request(path).setHeader("Content-Type", type).POST(BodyPublishers.ofString(body)));
  }

  /** Retries for as long as the answer says to. */
  HttpResponse<String> postOnceSettled(String path) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> post(path), response -> !response.body().contains("request_in_progress"));
  }

  CompletableFuture<HttpResponse<String>> start(String path) {
    return HTTP.sendAsync(request(path).build(), BodyHandlers.ofString(ISO_8859_1));
  }

  static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString(ISO_8859_1)).join();
  }

  /** Sends what {@link #post(String)} does on a socket that is reset when it is closed. */
  Socket connect(String path) throws IOException {
    URI server = URI.create(TestApp.url(Till.app()));
    Socket socket = new Socket(server.getHost(), server.getPort());
    socket.setSoLinger(true, 0);
    socket.setSoTimeout(60_000);
    String request =
        String.join(
            "\r\n",
            "POST " + path + " HTTP/1.1",
            "Host: " + server.getAuthority(),
            "Authorization: " + authorization(),
            "Idempotency-Key: " + key,
            "Content-Type: application/json",
            "Content-Length: 2",
            "",
            "{}");
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  /** Returns the gate at which this key's next run waits. */
  Gate gate() {
    return Till.GATES.computeIfAbsent(key, any -> new Gate());
  }

  int runs() {
    return Till.RUNS.getOrDefault(key, 0);
  }

  /** Returns the whole name under which the store holds this key, or nothing. */
  String storedKey() {
    IdempotencyStore store = TestApp.store(Till.app());
    return Till.CLAIMED.stream()
        .filter(name -> name.endsWith(key) && store.find(name).join().isPresent())
        .collect(joining("\n"));
  }

  static void assertReplayed(HttpResponse<String> first, HttpResponse<String> retry) {
    assertThat(first.headers().firstValue("Idempotent-Replayed")).isEmpty();
    assertThat(retry.headers().allValues("Idempotent-Replayed"))
        .as("the mark on %s %s", retry, retry.body())
        .containsExactly("true");
    assertThat(retry.statusCode()).isEqualTo(first.statusCode());
    assertThat(retry.body()).isEqualTo(first.body());
    for (String name :
        new String[] {
          "Content-Type", "Content-Language", "Location", "ETag", "Link", "X-Attempt"
        }) {
      assertThat(retry.headers().allValues(name))
          .as(name)
          .isEqualTo(first.headers().allValues(name));
    }
  }

  static void assertProblem(int status, String code, HttpResponse<String> response) {
    assertThat(response.body()).contains("\"code\":\"" + code + "\"");
    assertThat(response.statusCode()).isEqualTo(status);
  }
}
