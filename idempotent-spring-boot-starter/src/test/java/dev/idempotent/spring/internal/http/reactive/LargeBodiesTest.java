package dev.idempotent.spring.internal.http.reactive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Sixteen bodies of 952 KB at once, in a JVM that ends when its 256 MB of heap run out. */
@Tag("server")
@Tag("long")
class LargeBodiesTest {

  private static final int AT_ONCE = 16;
  private static final int SIZE = 952 * 1024;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @ParameterizedTest
  @ValueSource(strings = {"mvc", "webflux"})
  void aGuardAddsLittleToWhatTheHandlerTakes(String stack) throws Exception {
    try (ChildJvm jvm =
        ChildJvm.start(
            List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=4"),
            Shop.class,
            stack)) {
      String url = jvm.awaitLine("listens at ").replace("listens at ", "");
      String lines = "\"lines\":[" + "{\"n\":1},".repeat(SIZE / 8 - 8) + "{}]";
      String members =
          IntStream.range(0, SIZE / 11)
              .mapToObj(i -> "\"m" + i + "\":1")
              .collect(joining(",", "\"unbound\":{", "}"));
      String nested =
          "\"unbound\":[" + ("[".repeat(190) + "]".repeat(190) + ",").repeat(SIZE / 381) + "0]";

      long unguarded = allocatedForEachByte(url, "/unguarded", lines);
      for (String path : List.of("/header", "/keyless", "/replayed", "/stamped")) {
        assertThat(allocatedForEachByte(url, path, lines)).as(path).isLessThan(unguarded * 5 / 4);
      }
      postAtOnce(url + "/header", members);
      postAtOnce(url + "/header", nested);
    }
  }

  private long allocatedForEachByte(String url, String path, String content) throws Exception {
    // Until it is compiled, the code allocates more.
    postAtOnce(url + path, content);
    postAtOnce(url + path, content);
    long before = allocated(url);
    postAtOnce(url + path, content);
    return (allocated(url) - before) / AT_ONCE / content.length();
  }

  private long allocated(String url) throws IOException, InterruptedException {
    HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/allocated")).build();
    return Long.parseLong(client.send(request, BodyHandlers.ofString()).body());
  }

  private void postAtOnce(String url, String content) {
    List<CompletableFuture<HttpResponse<String>>> responses =
        Stream.generate(() -> UUID.randomUUID().toString())
            .limit(AT_ONCE)
            .map(
                no ->
                    HttpRequest.newBuilder(URI.create(url))
                        .header("Content-Type", "application/json")
                        .header(url.endsWith("/header") ? "Idempotency-Key" : "Unused", no)
                        .POST(BodyPublishers.ofString("{\"no\":\"" + no + "\"," + content + "}")))
            .map(request -> client.sendAsync(request.build(), BodyHandlers.ofString()))
            .toList();
    assertThat(responses).allSatisfy(each -> assertThat(each.join().body()).isEqualTo("done"));
  }

  record Line(Integer n) {}

  record Order(String no, List<Line> lines) {}

  public static class Stamped {
    public String no = "";
    public String id = UUID.randomUUID().toString();
    public List<Line> lines = List.of();
  }

  @RestController
  static class Shop {

    public static void main(String[] args) {
      TestApp app =
          args[0].equals("mvc")
              ? TestApp.of(Shop.class).withMvc()
              : OnWebFluxTest.webFlux(Shop.class);
      app.withoutRedis()
          .properties("idempotent.store=memory", "spring.http.codecs.max-in-memory-size=1MB");
      System.out.println("listens at " + TestApp.url(app.start()));
    }

    @PostMapping("/unguarded")
    public Mono<String> unguarded(@RequestBody Order order) {
      return Mono.just("done");
    }

    @PostMapping("/header")
    @IdempotencyKey
    public Mono<String> header(@RequestBody Order order) {
      return Mono.just("done");
    }

    @PostMapping("/keyless")
    @Idempotent
    public Mono<String> keyless(@RequestBody Order order) {
      return Mono.just("done");
    }

    @PostMapping("/replayed")
    @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    public Mono<String> replayed(@RequestBody Order order) {
      return Mono.just("done");
    }

    /** It counts by its body, and not by its argument. */
    @PostMapping("/stamped")
    @NoRepeatSubmit
    public Mono<String> stamped(@RequestBody Stamped order) {
      return Mono.just("done");
    }

    @GetMapping("/allocated")
    public String allocated() {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      return Long.toString(
          LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum());
    }
  }
}
