package dev.idempotent.spring.sameness;

import static dev.idempotent.spring.sameness.Sent.form;
import static dev.idempotent.spring.sameness.Sent.json;
import static dev.idempotent.spring.sameness.Sent.upload;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.NotInFingerprint;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** On a handler, two requests are the same if their clients sent the same. */
abstract class SameRequestCases extends BothStacks {

  @Test
  void aFormThatIsBoundToWhatTheServerLoadedCountsByItsFields() {
    runs(form("/owners/1/visits", "note=ears&date=2026-01-02&_csrf=a"));

    assertThat(form("/owners/1/visits", "date=2026-01-02&note=%65ars&_csrf=b").to(app))
        .isEqualTo(DUPLICATE);
    runs(form("/owners/1/visits", "note=paws&date=2026-01-02"));
    runs(form("/owners/2/visits", "note=ears&date=2026-01-02"));
  }

  @Test
  void andIsReplayed() {
    String first = runs(form("/owners/1/replayed", "note=ears"));

    assertThat(form("/owners/1/replayed", "note=ears").to(app)).isEqualTo(first);
    assertThat(form("/owners/1/replayed", "note=paws").to(app)).isEqualTo("key_reused");
  }

  @Test
  void jsonThatIsBoundToTextCountsByItsValue() {
    runs(json("/text", "{\"a\":1,\"b\":2}"));

    assertThat(json("/text", "{ \"b\": 2.0, \"a\": 1 }").to(app)).isEqualTo(DUPLICATE);
    runs(json("/text", "{\"a\":1,\"b\":3}"));
  }

  @Test
  void ofAllHeadersOnlyThoseThatSaySomethingCount() {
    runs(
        json("/headers", "")
            .with(
                "X-Trace-Id",
                "1",
                "traceparent",
                "1",
                "X-Request-Id",
                "1",
                "X-Delivery-Date",
                "mon"));

    assertThat(
            json("/headers", "")
                .with(
                    "X-Trace-Id",
                    "2",
                    "traceparent",
                    "2",
                    "X-Request-Id",
                    "2",
                    "x-delivery-date",
                    "mon")
                .to(app))
        .isEqualTo(DUPLICATE);
    runs(
        json("/headers", "")
            .with(
                "X-Trace-Id",
                "1",
                "traceparent",
                "1",
                "X-Request-Id",
                "1",
                "X-Delivery-Date",
                "tue"));
    for (String header : List.of("X-Trace-No", "x-amz-sns-message-id", "Content-Range")) {
      runs(json("/headers", "").with("traceparent", "1", header, "1"));
      runs(json("/headers", "").with("traceparent", "1", header, "2"));
    }
  }

  @Test
  void aBodyWhoseConstructorStampsItCountsAsItWasSent(CapturedOutput log) {
    runs(json("/stamped", "{\"no\":\"1\"}"));
    assertThat(json("/stamped", "{ \"no\": \"1\" }").to(app)).isEqualTo(DUPLICATE);
    runs(json("/stamped", "{\"no\":\"1\",\"id\":\"a\"}"));
    runs(json("/stamped", "{\"no\":\"1\",\"id\":\"b\"}"));

    String first = runs(json("/stamped/replayed", "{\"no\":\"1\"}"));
    assertThat(json("/stamped/replayed", "{\"no\":\"1\"}").to(app)).isEqualTo(first);
    assertThat(json("/stamped/replayed", "{\"no\":\"1\",\"id\":\"a\"}").to(app))
        .isEqualTo("key_reused");
    assertThat(log).doesNotContain("fills anew");
  }

  @Test
  void anUploadCountsByItsNameAndContent() {
    uploadsCountByNameAndContent("/upload");
  }

  void uploadsCountByNameAndContent(String path) {
    runs(upload(path, "a.txt", "one"));

    assertThat(upload(path, "a.txt", "one").to(app)).isEqualTo(DUPLICATE);
    runs(upload(path, "a.txt", "two"));
    runs(upload(path, "b.txt", "one"));
  }

  @Test
  void aBodyThatTheHandlerReadsItselfCountsAndIsStillThere() {
    assertThat(json("/raw", "[1]").to(app)).isEqualTo("[1]");
    assertThat(json("/raw", "[2]").to(app)).isEqualTo("[2]");
    assertThat(json("/raw", "[ 1 ]").to(app)).isEqualTo(DUPLICATE);
  }

  @Test
  void oneThatIsTooLongForThatArrivesWholeAndIsReported(CapturedOutput log) {
    String body = "x".repeat(1024 * 1024 + 10);

    assertThat(json("/raw", body).to(app).equals(body)).isTrue();
    assertThat(json("/raw", body).to(app)).isEqualTo(DUPLICATE);
    assertThat(log).containsOnlyOnce(".raw(");
  }

  @Test
  void soIsAFormThatNoArgumentTakes(CapturedOutput log) {
    assertThat(form("/raw/form", "b=%32&a=1").to(app)).isEqualTo("b=%32&a=1");
    assertThat(log).containsOnlyOnce(".rawForm(").contains("got a body that cannot be read ahead");
  }

  @Test
  void theQueryCountsWhereItIsBoundToALoadedObject() {
    runs(form("/owners/1/replayed?note=ears", ""));

    assertThat(form("/owners/1/replayed?note=paws", "").to(app)).isEqualTo("key_reused");
  }

  @Test
  void aMarkedParameterLeavesTheRestOfARequestWithTheHeaderCompared() {
    String first = runs(json("/header/signed?sign=a", "[5]").with("Idempotency-Key", "k"));

    assertThat(json("/header/signed?sign=b", "[5]").with("Idempotency-Key", "k").to(app))
        .isEqualTo(first);
    assertThat(json("/header/signed?sign=a", "[500]").with("Idempotency-Key", "k").to(app))
        .isEqualTo("key_reused");
  }

  @Test
  void whatIsMarkedMayDiffer() {
    runs(json("/marked?ts=1&shop=a", "{\"cents\":5,\"nonce\":\"x\"}"));
    assertThat(json("/marked?ts=2&shop=a", "{\"cents\":5,\"nonce\":\"y\"}").to(app))
        .isEqualTo(DUPLICATE);
    runs(json("/marked?ts=1&shop=b", "{\"cents\":5,\"nonce\":\"x\"}"));
    runs(json("/marked?ts=1&shop=a", "{\"cents\":6,\"nonce\":\"x\"}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/header/marked", "/header/compared", "/compared"})
  void aRetryMustRepeatOnlyWhatIsCompared(String path) {
    String first = runs(json(path, "{\"cents\":5,\"nonce\":\"x\"}").with("Idempotency-Key", "k"));

    assertThat(json(path, "{\"cents\":5,\"nonce\":\"y\"}").with("Idempotency-Key", "k").to(app))
        .isEqualTo(first);
    assertThat(json(path, "{\"cents\":6,\"nonce\":\"x\"}").with("Idempotency-Key", "k").to(app))
        .isEqualTo("key_reused");
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "FORM", "MULTIPART"})
  void respellingsOfGeneratedRequestsAreTheSameAndAnyChangeIsNot(Respellings.Format format) {
    Respellings requests = new Respellings(format, new Random(11));
    for (int i = 0; i < 40; i++) {
      Map<String, String> content = requests.content();
      Map<String, String> changed = requests.changed(content);
      String path =
          (format == Respellings.Format.JSON ? "/stamped" : "/owners/1/visits") + "?i=" + i;

      runs(requests.spell(path, content));
      assertThat(requests.spell(path, content).to(app)).as("%s", content).isEqualTo(DUPLICATE);
      runs(requests.spell(path, changed));

      String first = runs(requests.spell("/header", content).with("Idempotency-Key", "k" + i));
      assertThat(requests.spell("/header", content).with("Idempotency-Key", "k" + i).to(app))
          .as("%s", content)
          .isEqualTo(first);
      assertThat(requests.spell("/header", changed).with("Idempotency-Key", "k" + i).to(app))
          .as("%s", changed)
          .isEqualTo("key_reused");
    }
  }

  /** As a repository gives it: anew for each request, with what earlier ones have added. */
  public static class Owner {
    final List<String> visits;

    Owner(List<String> visits) {
      this.visits = new ArrayList<>(visits);
    }
  }

  public static class Visit {
    private String note;

    public void setNote(String note) {
      this.note = note;
    }
  }

  public static class Stamped {
    public String no;
    public String id = UUID.randomUUID().toString();
    public Instant at = Instant.now();
  }

  record Signed(long cents, @NotInFingerprint String nonce) {}

  record Unmarked(long cents, String nonce) {}

  /** Shaped like the visit form of a clinic, whose handler adds to the entity that it is given. */
  @RestController
  static class Visits {
    private final List<String> booked = new CopyOnWriteArrayList<>();

    @ModelAttribute("visit")
    public Visit load(Map<String, Object> model) {
      model.put("owner", new Owner(booked));
      return new Visit();
    }

    @PostMapping("/owners/{id}/visits")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> book(
        @ModelAttribute("owner") Owner owner, @PathVariable int id, Visit visit) {
      booked.add(visit.note);
      return runLater();
    }

    @PostMapping("/owners/{id}/replayed")
    @Idempotent(key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public Mono<String> replayed(
        @ModelAttribute("owner") Owner owner, @PathVariable int id, Visit visit) {
      return book(owner, id, visit);
    }
  }

  @RestController
  static class Handlers {
    @PostMapping("/text")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> text(@RequestBody String json) {
      return runLater();
    }

    @PostMapping("/headers")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> headers(
        @RequestHeader Map<String, String> all, @RequestHeader String traceparent) {
      return runLater();
    }

    @PostMapping("/stamped")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> stamped(@RequestBody Stamped order) {
      return runLater();
    }

    @PostMapping("/stamped/replayed")
    @Idempotent(key = "#order.no", onDuplicate = OnDuplicate.REPLAY)
    public Mono<String> stampedReplayed(@RequestBody Stamped order) {
      return runLater();
    }

    @PostMapping("/marked")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> marked(
        @RequestBody Signed order, @NotInFingerprint @RequestParam("ts") long time) {
      return runLater();
    }

    @PostMapping("/header")
    @IdempotencyKey
    public Mono<String> header() {
      return runLater();
    }

    @PostMapping("/header/signed")
    @IdempotencyKey
    public Mono<String> headerSigned(@NotInFingerprint @RequestParam String sign) {
      return runLater();
    }

    @PostMapping("/header/marked")
    @IdempotencyKey
    public Mono<String> headerMarked(@RequestBody Signed order) {
      return runLater();
    }

    @PostMapping("/header/compared")
    @IdempotencyKey(compare = "#order.cents")
    public Mono<String> headerCompared(@RequestBody Unmarked order) {
      return runLater();
    }

    @PostMapping("/compared")
    @Idempotent(key = "'k'", onDuplicate = OnDuplicate.REPLAY, compare = "{#order.cents, null}")
    public Mono<String> compared(@RequestBody Unmarked order) {
      return runLater();
    }
  }
}
