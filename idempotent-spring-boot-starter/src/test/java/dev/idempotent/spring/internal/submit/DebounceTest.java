package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Bank.A;
import static dev.idempotent.spring.internal.submit.Bank.B;
import static dev.idempotent.spring.internal.submit.Bank.as;
import static dev.idempotent.spring.internal.submit.Bank.outcome;
import static dev.idempotent.spring.internal.submit.Bank.redis;
import static dev.idempotent.spring.internal.submit.Bank.runs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotencyException;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class DebounceTest {

  @Test
  @Tag("server")
  void ofABurstAcrossInstancesOnlyTheLastRunsAndOtherKeysAreLeftAlone() {
    // A cold instance could take a whole window over its first request.
    List.of(A, B).forEach(instance -> instance.post("/api/drafts", "{}", as("ann")));
    CompletableFuture<HttpResponse<String>> otherDraft = save(A, "d2", "other");
    List<CompletableFuture<HttpResponse<String>>> burst = new ArrayList<>();

    for (String text : List.of("H", "He", "Hello")) {
      String before = holder("d1");
      burst.add(save(burst.size() % 2 == 0 ? A : B, "d1", text));
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(5))
          .until(() -> holder("d1"), now -> now.startsWith("1:R") && !now.equals(before));
    }

    assertThat(burst.stream().map(call -> outcome(call.join())))
        .containsExactly("409 superseded", "409 superseded", "200");
    assertThat(outcome(otherDraft.join())).isEqualTo("200");
    assertThat(List.of(runs("H"), runs("He"), runs("Hello"))).containsExactly(0, 0, 1);
    assertThat(outcome(save(B, "d1", "Hello!").join())).as("the next burst").isEqualTo("200");
  }

  @Test
  void withoutAKeyABurstIsOneCallersOnOnePath() {
    List.of(A, B).forEach(instance -> instance.get("/api/quote", as("ann")));
    var first = A.postAsync("/api/search/books?q=a", "", as("ann"));
    var second = B.postAsync("/api/search/books?q=ab", "", as("ann"));
    var otherPath = A.postAsync("/api/search/films?q=c", "", as("ann"));
    var otherCaller = A.postAsync("/api/search/books?q=d", "", as("bob"));

    assertThat(List.of(outcome(first.join()), outcome(second.join())))
        .containsExactlyInAnyOrder("200", "409 superseded");
    assertThat(List.of(outcome(otherPath.join()), outcome(otherCaller.join()))).containsOnly("200");
  }

  @Test
  void aMissingKeyIs400() {
    assertThat(outcome(A.post("/api/drafts", "{}", as("ann")))).isEqualTo("400 key_missing");
  }

  /** All stores at once, so that the test pays for one window, and that can be a generous one. */
  @Test
  @Tag("server")
  void ofRacingCallsExactlyOneRunsOnEveryStore() {
    Map<String, ConfigurableApplicationContext> apps =
        Map.of(
            "redis", TestApp.of(Index.class).start(),
            "memory", TestApp.of(Index.class).properties("idempotent.store=memory").start(),
            "postgres", on(DatabaseServer.postgres().newDatabase()),
            "mariadb", on(DatabaseServer.mariadb().newDatabase()));
    try {
      Map<String, List<CompletableFuture<String>>> races = new HashMap<>();
      apps.forEach((store, app) -> races.put(store, race(app.getBean(Index.class))));

      races.forEach(
          (store, calls) ->
              assertThat(calls.stream().map(CompletableFuture::join))
                  .as(store)
                  .filteredOn(outcome -> !outcome.equals("superseded"))
                  .containsExactlyInAnyOrder("shard 0", "shard 1", "shard 2"));
    } finally {
      apps.values().forEach(ConfigurableApplicationContext::close);
    }
  }

  @Test
  @Tag("slow")
  void oneThreadsCallsOfAnAsyncMethodAreABurst() {
    try (ConfigurableApplicationContext app = TestApp.of(Background.class).start()) {
      Background background = app.getBean(Background.class);
      List<CompletableFuture<String>> calls =
          List.of(background.rebuild(), background.rebuild(), background.rebuild());

      assertThat(calls.stream().map(call -> call.exceptionally(failure -> "refused").join()))
          .containsExactlyInAnyOrder("ran", "refused", "refused");
    }
  }

  private static ConfigurableApplicationContext on(DatabaseServer database) {
    return TestApp.of(Index.class)
        .withoutRedis()
        .withJdbc()
        .properties("idempotent.store=jdbc", "idempotent.jdbc.initialize-schema=always")
        .properties(database.properties().toArray(String[]::new))
        .start();
  }

  private static List<CompletableFuture<String>> race(Index index) {
    CompletableFuture<Void> go = new CompletableFuture<>();
    List<CompletableFuture<String>> calls =
        IntStream.range(0, 45)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          go.join();
                          return rebuild(index, i / 15);
                        },
                        task -> new Thread(task).start()))
            .toList();
    go.complete(null);
    return calls;
  }

  private static String rebuild(Index index, int shard) {
    try {
      return index.rebuild(shard);
    } catch (IdempotencyException refused) {
      return refused.getCause() == null ? refused.getCode() : refused.getCause().toString();
    }
  }

  private static CompletableFuture<HttpResponse<String>> save(
      Http instance, String id, String text) {
    return instance.postAsync(
        "/api/drafts", "{\"id\":\"" + id + "\",\"text\":\"" + text + "\"}", as("ann"));
  }

  private static String holder(String id) {
    return String.valueOf(
        redis()
            .cli("GET", "bank:main:debounce." + Bank.Api.class.getName() + ".save:user=ann:" + id));
  }

  @EnableAsync
  static class Background {
    @Async
    @Debounce(window = "2s")
    CompletableFuture<String> rebuild() {
      return CompletableFuture.completedFuture("ran");
    }
  }

  static class Index {
    @Debounce(key = "#shard", window = "5s")
    String rebuild(int shard) {
      return "shard " + shard;
    }
  }
}
