package dev.idempotent.compatibility.release;

import static dev.idempotent.compatibility.release.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The beans, meters and error codes that the release's docs name. */
@ReleaseGate
class NamesAtRunTimeTest {
  private static final String LIBRARY_BEAN = "(idempoten|submitToken).*";
  private static final Pattern CODE_SPAN = Pattern.compile("`([^`\\n]+)`");
  private static final Pattern ERROR_ROW =
      Pattern.compile("^\\| (\\d{3})([^|]*)\\|([^|]*)\\|", Pattern.MULTILINE);

  private final Deployment deployment = Deployment.get();
  private final Instance release = deployment.instance(Version.RELEASE, Setup.PLAIN);
  private final Instance today = deployment.instance(Version.TODAY, Setup.PLAIN);
  private final String id = UUID.randomUUID().toString();

  @Test
  void eachDocumentedBeanKeepsItsName() throws IOException {
    Set<String> documented = documentedNames();

    assertThat(beans(release).stream().filter(documented::contains))
        .contains("submitTokens", "idempotencyKeyFilter")
        .isSubsetOf(beans(today));
  }

  @Test
  void eachDocumentedMeterKeepsItsNameTypeAndTags() throws IOException {
    Set<String> documented = documentedNames();
    release.send(Request.json("/metered", "release " + id)).assertSuccess();
    today.send(Request.json("/metered", "today " + id)).assertSuccess();

    await()
        .untilAsserted(
            () ->
                assertThat(meters(release, documented))
                    .anyMatch(meter -> meter.startsWith("idempotent.guard "))
                    .anyMatch(meter -> meter.startsWith("idempotent.calls "))
                    .isSubsetOf(meters(today, documented)));
  }

  static Stream<Arguments> documentedErrors() throws IOException {
    return ERROR_ROW
        .matcher(Files.readString(Version.ofRelease("docs/errors.md")))
        .results()
        .flatMap(row -> codeSpans(row.group(3)).map(code -> error(code, row)));
  }

  @ParameterizedTest
  @MethodSource("documentedErrors")
  void eachErrorKeepsItsCodeAndStatus(String code, int status, boolean retryAfter) {
    Answer answer = provoke(code);

    assertThat(answer.outcome()).isEqualTo(code);
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.header("Retry-After").isPresent()).isEqualTo(retryAfter);
  }

  private Answer provoke(String code) {
    Request order = Front.KEY.request(id);
    return switch (code) {
      case "duplicate_request" -> twice(order);
      case "request_in_progress" -> today.whileRunning(order, () -> today.send(order)).meanwhile();
      case "outcome_unknown" -> twice(Request.json("/in-doubt", id));
      case "result_unavailable" -> twice(Request.json("/too-large", id));
      case "superseded" -> loserOfABurst();
      case "key_missing" -> today.send(Request.json("/header", id));
      case "key_invalid" -> today.send(Front.HEADER.request("k".repeat(256)));
      case "token_missing" -> today.send(Request.post("/token"));
      case "token_invalid" -> today.send(Request.post("/token").with("Submit-Token", id));
      case "key_reused" -> {
        today.send(Front.HEADER.request(id)).assertSuccess();
        yield today.retry(Request.json("/header", "another").with("Idempotency-Key", id));
      }
      case "store_unavailable" -> whileRedisIsFull(order);
      default -> throw new AssertionError("Add a request that provokes " + code);
    };
  }

  private Answer twice(Request request) {
    today.send(request);
    return today.retry(request);
  }

  private Answer loserOfABurst() {
    Request request = Request.post("/debounce/" + id);
    CompletableFuture<Answer> racing = today.begin(request);
    Answer one = today.send(request);
    Answer other = racing.join();
    return one.status() == 200 ? other : one;
  }

  private Answer whileRedisIsFull(Request request) {
    deployment.redis.cli("CONFIG", "SET", "maxmemory", "1");
    try {
      return today.send(request);
    } finally {
      deployment.redis.cli("CONFIG", "SET", "maxmemory", "0");
    }
  }

  private static Arguments error(String code, MatchResult row) {
    return Arguments.of(code, Integer.parseInt(row.group(1)), row.group(2).contains("Retry-After"));
  }

  private static List<String> beans(Instance instance) {
    return instance.get("/names/beans").lines().filter(name -> name.matches(LIBRARY_BEAN)).toList();
  }

  /** Which meters other operations have depends on the tests that ran before. */
  private static List<String> meters(Instance instance, Set<String> documented) {
    return instance
        .get("/names/meters")
        .lines()
        .filter(meter -> meter.startsWith("idempotent."))
        .filter(meter -> documented.contains(meter.substring(0, meter.indexOf(' '))))
        .filter(meter -> meter.contains("=metered)") || !meter.contains("(operation="))
        .toList();
  }

  private static Set<String> documentedNames() throws IOException {
    Set<String> names = new TreeSet<>();
    try (Stream<Path> files = Files.list(Version.ofRelease("docs"))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        codeSpans(Files.readString(page)).forEach(names::add);
      }
    }
    return names;
  }

  private static Stream<String> codeSpans(String markdown) {
    return CODE_SPAN.matcher(markdown).results().map(span -> span.group(1));
  }
}
