package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Idempotency-Key header on the servers that the starter's own tests do not have. */
@Tag("long")
class ServletContainersTest {
  private static final List<String> SUCCESSES =
      List.of("now/returns", "now/redirects", "future/returns", "callable/returns");
  private static final List<String> FAILURES =
      List.of("now/throws", "now/sendsError", "future/throws", "callable/throws");

  @ParameterizedTest
  @CsvSource({"V3_5, jetty", "NEWEST, jetty", "V3_5, undertow"})
  void aRetryIsReplayedOrRunsAgainAsDocumented(Boot boot, String server) throws Exception {
    OutsideProject project = new OutsideProject(boot, Jdks.CURRENT, List.of("lettuce", server));
    for (String name : List.of("web", "mvc", "endings")) {
      project.copy(name);
    }
    Path jar = project.build();
    assertThat(Jars.entries(jar)).noneMatch(entry -> entry.contains("tomcat-embed-core"));

    try (RunningApplication app = new RunningApplication(Jdks.CURRENT, jar, List.of())) {
      app.process.awaitLine("ready: ");
      Part.MVC.check(app);
      SoftAssertions all = new SoftAssertions();
      for (String ending : SUCCESSES) {
        all.assertThat(retry(app, "/default/" + ending)).as(ending).isEqualTo("replayed");
      }
      for (String ending : FAILURES) {
        all.assertThat(retry(app, "/default/" + ending)).as(ending).isEqualTo("ran again");
        boolean pageIsKept = server.equals("undertow") && ending.startsWith("now/");
        all.assertThat(retry(app, "/replayErrors/" + ending))
            .as(ending)
            .isEqualTo(pageIsKept ? "replayed" : "replayed with a new page");
      }
      all.assertAll();
      assertWaitersLeaveThreadsForOthers(app);
    }
  }

  /** More duplicates come than the server has threads by default. */
  private static void assertWaitersLeaveThreadsForOthers(RunningApplication app) throws Exception {
    int crowd = Math.max(220, 10 * Runtime.getRuntime().availableProcessors());
    List<CompletableFuture<HttpResponse<String>>> requests =
        Stream.generate(() -> app.postAsync("/report", "{}", "Idempotency-Key", "report"))
            .limit(crowd)
            .toList();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> requests.stream().filter(CompletableFuture::isDone).count() > crowd / 2);

    assertThat(app.get("/finish").body()).isEqualTo("true");
    assertThat(requests.stream().map(request -> request.join().statusCode()))
        .containsOnly(200, 409);
  }

  /** Sends a request twice, and tells what became of the second. */
  private static String retry(RunningApplication app, String path) throws Exception {
    HttpResponse<String> first = app.post(path, "{}", "Idempotency-Key", path);
    HttpResponse<String> second = app.post(path, "{}", "Idempotency-Key", path);
    String runs = app.get("/runs").body();
    if (runs.equals("2") && second.statusCode() == first.statusCode()) {
      return "ran again";
    }
    boolean marked = second.headers().firstValue("Idempotent-Replayed").isPresent();
    if (runs.equals("1") && marked && head(second).equals(head(first))) {
      return second.body().equals(first.body()) ? "replayed" : "replayed with a new page";
    }
    return runs + " runs: " + head(first) + first.body() + " then " + head(second) + second.body();
  }

  private static List<Object> head(HttpResponse<String> response) {
    return List.of(response.statusCode(), response.headers().allValues("Location"));
  }
}
