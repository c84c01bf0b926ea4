package dev.idempotent.spring.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Rules, annotations on classes and {@code replayOn}, which are the same on both stacks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
abstract class RuleCases {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  ConfigurableApplicationContext app;
  private String url;
  private List<String> warnings;

  /** Returns {@link RuledApi} under the context path {@code /shop}. */
  abstract TestApp stack();

  @BeforeAll
  void start(CapturedOutput log) {
    app =
        stack()
            .withClock()
            .with("Endpoint", "WebEndpoint", "ManagementContext", "JacksonEndpoint")
            .properties(
                "spring.config.import=classpath:rules.yml",
                "management.endpoints.web.exposure.include=idempotent")
            .start();
    url = TestApp.url(app) + "/shop";
    warnings = log.getAll().lines().toList();
  }

  @AfterAll
  void stop() {
    app.close();
  }

  @ParameterizedTest
  @CsvSource({
    "POST, /v1/owners",
    "POST, /v1/owners/7/pets",
    "DELETE, /v1/owners/7",
    "POST, /v1/pets",
    "POST, /v1/vets",
    "POST, /v1/prefixed",
    "POST, /v1/any",
    "PATCH, /v1/any",
    "POST, /v%31/any;x=1",
    "POST, /v1/things/paid",
    "POST, /carts/strict"
  })
  void aMatchingRequestNeedsAKeyAndIsReplayed(String method, String path) {
    assertThat(send(method, path).body()).contains("key_missing");
    assertReplayed(method, path, 200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/optional/any", "/v1/things/loose", "/v1/own", "/v1/carts"})
  void theFirstRuleWinsAndAnAnnotationWinsOverAll(String path) {
    assertThat(send("POST", path).statusCode()).isEqualTo(200);
    assertReplayed("POST", path, 200);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /v1/any",
    "PUT, /v1/any",
    "POST, /old/any",
    "POST, /v1/search",
    "POST, /v1/things/free",
    "POST, /v1/off",
    "PUT, /v1/carts",
    "GET, /likes/1"
  })
  void anyOtherRequestRunsEachTime(String method, String path) {
    assertThat(send(method, path).statusCode()).isEqualTo(200);
    assertRunsAgain(method, path, 200);
  }

  @Test
  void aCallThatIsNoRequestIsLeftAlone() {
    RuledApi.Owners owners = app.getBean(RuledApi.Owners.class);

    assertThat(owners.add("Ann").block()).isNotEqualTo(owners.add("Ann").block());
  }

  @Test
  void aComposedAnnotationOnAClassRefusesARepeat() {
    assertThat(send("POST", "/likes/2").statusCode()).isEqualTo(200);
    assertThat(send("POST", "/likes/2").body()).contains("duplicate_request");
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/final, WithFinalHandler.closed(), 'private, static or final'",
    "/v1/private, WithFinalHandler.hidden(), 'private, static or final'",
    "/v1/beside-final, WithFinalHandler.beside(), would break the private or final method",
    "/v1/final-class, FinalClass.post(), cannot extend a class that is final",
    "/v1/checked-later, Mixed.checkedLater(), use @PreAuthorize",
    "/v1/functional, POST /v1/functional, functional route"
  })
  void whatCannotBeGuardedStillWorksAndGetsOneWarning(String path, String name, String reason) {
    assertThat(send("POST", path).body()).startsWith("run ");
    assertThat(warnings(name)).singleElement().asString().contains("rules[2]", reason);
  }

  @Test
  void whatCoversNothingIsReportedAndGetsNoProxy() {
    assertThat(warnings("guards nothing"))
        .satisfiesExactly(
            contextPath -> assertThat(contextPath).contains("rules[4]", "context path"),
            errorPageAndActuator -> assertThat(errorPageAndActuator).contains("rules[5]"));
    assertThat(warnings("ReadOnly has no effect")).hasSize(1);
    assertThat(AopUtils.isAopProxy(app.getBean(RuledApi.ReadOnly.class))).isFalse();
    assertThat(warnings("no known setting")).isEmpty();
    assertThat(warnings("/elsewhere")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"returned", "set", "handled", "unhandled"})
  void onlyAStatusInReplayOnIsStored(String how) {
    assertReplayed("POST", "/v1/charges/" + how + "/402", 402);
    assertRunsAgain("POST", "/v1/charges/" + how + "/403", 403);
  }

  @Test
  void theAnnotationHasReplayOnTooAndReleaseIfWinsOverIt() {
    assertReplayed("POST", "/annotated/402", 402);
    assertRunsAgain("POST", "/annotated/410", 410);
  }

  @Test
  void theEndpointShowsEachPolicyWithItsSource() {
    List<String> shown =
        json("/actuator/idempotent")
            .get("operations")
            .valueStream()
            .map(
                report ->
                    Stream.of("method", "source", "ttl", "lease", "required", "replayOn")
                        .map(member -> report.path(member).toString().replaceAll(".*\\$|\"", ""))
                        .toList()
                        .toString())
            .toList();

    assertThat(shown)
        .contains(
            "[Mixed.any(), idempotent.http.rules[0], PT1M30S, PT1M, false, []]",
            "[Mixed.any(), idempotent.http.rules[2], PT24H, , true, []]",
            "[Charges.handled(int), idempotent.http.rules[1], PT2H, , true, [402,410]]",
            "[Carts.any(), class, PT7S, , false, []]")
        .filteredOn(line -> line.contains("Charges.handled") || line.contains("Mixed.off"))
        .hasSize(1);
  }

  List<String> warnings(String text) {
    return warnings.stream().filter(line -> line.contains(text)).toList();
  }

  JsonNode json(String path) {
    return JsonMapper.shared().readTree(new Http(url).get(path).body());
  }

  String assertReplayed(String method, String path, int status) {
    String key = UUID.randomUUID().toString();
    int before = RuledApi.RUNS.get();
    HttpResponse<String> first = send(method, path, "Idempotency-Key", key);
    HttpResponse<String> retry = send(method, path, "Idempotency-Key", key);

    assertThat(List.of(first.statusCode(), retry.statusCode())).containsOnly(status);
    assertThat(retry.headers().firstValue("Idempotent-Replayed")).contains("true");
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(RuledApi.RUNS).hasValue(before + 1);
    return key;
  }

  void assertRunsAgain(String method, String path, int status) {
    String key = UUID.randomUUID().toString();
    int before = RuledApi.RUNS.get();
    for (int i = 0; i < 2; i++) {
      assertThat(send(method, path, "Idempotency-Key", key).statusCode()).isEqualTo(status);
    }
    assertThat(RuledApi.RUNS).hasValue(before + 2);
  }

  HttpResponse<String> send(String method, String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", "text/plain")
            .method(method, HttpRequest.BodyPublishers.ofString("body"));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}
