package dev.idempotent.compatibility;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.servers.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An executable jar, running beside an empty Redis of its own. */
final class RunningApplication implements AutoCloseable {
  private static final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final RedisServer redis = RedisServer.start();
  final Child process;
  private final int port = Ports.free();

  /** Starts it with system properties, each as {@code name=value}. */
  RunningApplication(Path jdk, Path jar, List<String> properties) {
    List<String> args = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    args.add("-Dserver.address=" + Ports.HOST);
    args.add("-Dserver.port=" + port);
    args.add("-Dspring.data.redis.host=" + redis.host());
    args.add("-Dspring.data.redis.port=" + redis.port());
    args.add("-Didempotent.store-timeout=60s");
    properties.forEach(property -> args.add("-D" + property));
    args.addAll(List.of("-jar", jar.toString()));
    process = Programs.start(jdk.resolve("bin/java"), args.toArray(String[]::new));
  }

  HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return client.send(request(path).build(), BodyHandlers.ofString());
  }

  /** Posts JSON, with more headers as names and values in turn. */
  HttpResponse<String> post(String path, String json, String... headers)
      throws IOException, InterruptedException {
    return client.send(postOf(path, json, headers), BodyHandlers.ofString());
  }

  CompletableFuture<HttpResponse<String>> postAsync(String path, String json, String... headers) {
    return client.sendAsync(postOf(path, json, headers), BodyHandlers.ofString());
  }

  private HttpRequest postOf(String path, String json, String... headers) {
    HttpRequest.Builder request = request(path).header("Content-Type", "application/json");
    if (headers.length > 0) {
      request.headers(headers);
    }
    return request.POST(BodyPublishers.ofString(json)).build();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + Ports.HOST + ":" + port + path))
        .timeout(Duration.ofMinutes(2));
  }

  @Override
  public void close() {
    process.close();
    redis.close();
  }
}
