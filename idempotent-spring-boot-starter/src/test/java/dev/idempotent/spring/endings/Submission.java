package dev.idempotent.spring.endings;

import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.context.ConfigurableApplicationContext;

/** One request with a key or token, which can be sent any number of times. */
final class Submission {

  /** Marks the first request for the tests' filters, and holds its id. */
  static final String FIRST = "X-First";

  private final Http http;
  private final String path;
  private final String id;
  private final String header;
  private final String value;

  Submission(ConfigurableApplicationContext app, Front front, String path, String id) {
    this.http = new Http(TestApp.url(app));
    this.path = path + "?id=" + id;
    this.id = id;
    boolean token = front == Front.SUBMIT_TOKEN;
    this.header = token ? "Submit-Token" : "Idempotency-Key";
    this.value = token ? member("token", http.post("/idempotent/tokens", "")) : id;
  }

  /** Returns a new request for a handler of {@link GuardedBeans#controller}. */
  static Submission to(ConfigurableApplicationContext app, Front front, String path) {
    return new Submission(app, front, "/" + front + path, Runs.newId());
  }

  String id() {
    return id;
  }

  HttpResponse<String> send() {
    return http.post(path, "{}", header, value);
  }

  /** Sends it as a form without fields. */
  HttpResponse<String> sendForm() {
    return http.post(path, "", header, value, "Content-Type", "application/x-www-form-urlencoded");
  }

  /** Sends it marked as the {@link #FIRST}. */
  CompletableFuture<HttpResponse<String>> startFirst() {
    return http.postAsync(path, "{}", header, value, FIRST, id);
  }

  /** Sends its head on a socket that is reset when it is closed. The body is the caller's. */
  Socket connect(int bodyLength) throws IOException {
    URI server = URI.create(http.url());
    Socket socket = new Socket(server.getHost(), server.getPort());
    socket.setSoLinger(true, 0);
    String head =
        String.join(
            "\r\n",
            "POST " + path + " HTTP/1.1",
            "Host: " + server.getAuthority(),
            header + ": " + value,
            "Content-Type: application/json",
            "Content-Length: " + bodyLength,
            "\r\n");
    socket.getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
    return socket;
  }

  /** Sends it, and returns {@link Fate#ACCEPTED}, the code of a refusal, or another status. */
  String answer() {
    HttpResponse<String> response = send();
    return response.statusCode() < 400
        ? Fate.ACCEPTED
        : Objects.requireNonNullElse(member("code", response), "HTTP " + response.statusCode());
  }

  /** Retries, for a handler that counts its {@link Runs}. */
  Fate fate() {
    return Fate.of(this::answer, () -> Runs.count(id));
  }

  private static String member(String name, HttpResponse<String> response) {
    Matcher member = Pattern.compile("\"" + name + "\":\"([^\"]+)\"").matcher(response.body());
    return member.find() ? member.group(1) : null;
  }
}
