package dev.idempotent.spring.sameness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.idempotent.spring.testing.TestApp;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** A request as a client sends it. Headers come as name, value, name, value. */
@SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
record Sent(String path, String type, byte[] body, List<String> headers) {

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Pattern CODE = Pattern.compile("\"code\":\"(\\w+)\"");

  static Sent of(String path, String type, byte[] body) {
    return new Sent(path, type, body, List.of());
  }

  static Sent json(String path, String json) {
    return of(path, "application/json", json.getBytes(UTF_8));
  }

  static Sent form(String path, String fields) {
    return of(path, "application/x-www-form-urlencoded", fields.getBytes(UTF_8));
  }

  /** Its boundary is new each time. */
  static Sent upload(String path, String filename, String content) {
    String boundary = UUID.randomUUID().toString();
    String body =
        "--%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n%s\r\n--%s--\r\n"
            .formatted(boundary, filename, content, boundary);
    return of(path, "multipart/form-data; boundary=" + boundary, body.getBytes(UTF_8));
  }

  Sent with(String... more) {
    return new Sent(path, type, body, Stream.concat(headers.stream(), Stream.of(more)).toList());
  }

  /** Waits out the moment in which a completed call still shows as running. */
  HttpResponse<String> response(ConfigurableApplicationContext app) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(TestApp.url(app) + path))
            .timeout(Duration.ofMinutes(1))
            .header("Content-Type", type)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    for (int i = 0; i < headers.size(); i += 2) {
      request.header(headers.get(i), headers.get(i + 1));
    }
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .until(
            () -> CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString()),
            response -> !response.body().contains("request_in_progress"));
  }

  /** Returns the body of a success, the code of a refusal, or else the status. */
  String to(ConfigurableApplicationContext app) {
    HttpResponse<String> response = response(app);
    Matcher code = CODE.matcher(response.body());
    if (response.statusCode() < 400) {
      return response.body();
    }
    return code.find() ? code.group(1) : "HTTP " + response.statusCode();
  }
}
