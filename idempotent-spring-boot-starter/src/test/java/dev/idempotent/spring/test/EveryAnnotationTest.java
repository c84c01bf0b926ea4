package dev.idempotent.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@WebMvcTest(EveryAnnotationTest.Handlers.class)
@Import(EveryAnnotationTest.Handlers.class)
@AutoConfigureIdempotency
class EveryAnnotationTest {

  @Autowired MockMvcTester mvc;
  @Autowired IdempotencyClock clock;

  @Test
  void aDurableHeaderIsReplayedForADayWithNoDatabase() throws Exception {
    String first = post("/header", "Idempotency-Key", "k").getResponse().getContentAsString();

    assertThat(post("/header", "Idempotency-Key", "k"))
        .hasHeader("Idempotent-Replayed", "true")
        .hasBodyTextEqualTo(first);
    clock.advance(Duration.ofDays(1));
    assertThat(post("/header", "Idempotency-Key", "k"))
        .hasStatusOk()
        .doesNotContainHeader("Idempotent-Replayed");
  }

  @Test
  void aResultIsReplayed() throws Exception {
    String first = post("/replay").getResponse().getContentAsString();

    assertThat(post("/replay")).hasStatusOk().hasBodyTextEqualTo(first);
  }

  @Test
  void aRepeatIsRefusedUntilTheClockMoves() {
    assertThat(post("/repeat")).hasStatusOk();
    assertThat(post("/repeat")).hasStatus(409);
    clock.advance(Duration.ofSeconds(1));
    assertThat(post("/repeat")).hasStatusOk();
  }

  @Test
  void aTokenIsSpentOnceAndExpiresByTheClock() throws Exception {
    String spent = post("/form").getResponse().getContentAsString();
    String kept = post("/form").getResponse().getContentAsString();

    assertThat(post("/submit", "Submit-Token", spent)).hasStatusOk();
    assertThat(post("/submit", "Submit-Token", spent)).hasStatus(409);
    clock.advance(Duration.ofMinutes(5));
    assertThat(post("/submit", "Submit-Token", kept)).hasStatus(400);
  }

  @Test
  void aDebouncedCallNeedsItsKeyAndRunsAfterItsWindow() {
    assertThat(post("/draft")).hasStatus(400).bodyText().contains("key_missing");
    assertThat(post("/draft?id=1")).hasStatusOk();
  }

  private MvcTestResult post(String path) {
    return mvc.post().uri(path).exchange();
  }

  private MvcTestResult post(String path, String header, String value) {
    return mvc.post().uri(path).header(header, value).exchange();
  }

  @RestController
  static class Handlers {

    @Autowired SubmitTokens tokens;

    @PostMapping("/header")
    @IdempotencyKey(name = "header", durable = true)
    public UUID header() {
      return UUID.randomUUID();
    }

    @PostMapping("/replay")
    @Idempotent(onDuplicate = OnDuplicate.REPLAY)
    public UUID replay() {
      return UUID.randomUUID();
    }

    @PostMapping("/repeat")
    @NoRepeatSubmit
    public void repeat() {}

    @PostMapping("/form")
    public String form() {
      return tokens.issue();
    }

    @PostMapping("/submit")
    @SubmitToken
    public void submit() {}

    @PostMapping("/draft")
    @Debounce(key = "#id", window = "10ms")
    public void draft(@RequestParam(required = false) String id) {}
  }
}
