package dev.idempotent.spring.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Duplicates that wait hold request threads, and must leave some for everybody else. */
class WaitingRequestsTest {
  private static final Gate GATE = new Gate();

  @Test
  void halfTheRequestThreadsMayWaitAndTheRestAreRefusedAtOnce() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Reports.class).withMvc().properties("server.tomcat.threads.max=12").start()) {
      Http http = new Http(TestApp.url(app));
      var first = http.postAsync("/reports/1", "");
      GATE.awaitArrival();

      var duplicates = Stream.generate(() -> http.postAsync("/reports/1", "")).limit(20).toList();

      await().until(() -> duplicates.stream().filter(CompletableFuture::isDone).count() == 14);
      assertThat(app.getBean(Guard.class).waiting()).isEqualTo(6);
      assertThat(http.get("/elsewhere").statusCode()).isEqualTo(404);
      GATE.open();
      assertThat(first.join().statusCode()).isEqualTo(200);
      assertThat(
              duplicates.stream()
                  .map(answer -> answer.join().statusCode())
                  .collect(Collectors.groupingBy(status -> status, Collectors.counting())))
          .isEqualTo(Map.of(200, 6L, 409, 14L));
    }
  }

  @RestController
  static class Reports {
    @PostMapping("/reports/{id}")
    @Idempotent(key = "#id", waitFor = "1m", onDuplicate = OnDuplicate.REPLAY)
    public String report(@PathVariable String id) {
      GATE.pass();
      return id;
    }
  }
}
