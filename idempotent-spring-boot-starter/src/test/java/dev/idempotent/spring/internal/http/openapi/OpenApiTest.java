package dev.idempotent.spring.internal.http.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OpenApiTest {

  private static JsonNode document;

  @BeforeAll
  static void fetch() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Api.class, Springdoc.class)
            .withMvc()
            .properties("idempotent.operations.refund.ttl=90m")
            .start()) {
      document =
          JsonMapper.shared().readTree(new Http(TestApp.url(app)).get("/v3/api-docs").body());
    }
  }

  @Test
  void aKeyedEndpointShowsItsHeaderItsRetentionAndItsErrors() {
    JsonNode pay = operation("pay");
    JsonNode header = pay.at("/parameters/0");

    assertThat(header.get("name").asString()).isEqualTo("Idempotency-Key");
    assertThat(header.get("in").asString()).isEqualTo("header");
    assertThat(header.get("required").asBoolean()).isTrue();
    assertThat(header.at("/schema/type").asString()).isEqualTo("string");
    assertThat(header.at("/schema/maxLength").asInt()).isEqualTo(255);
    assertThat(description(pay)).contains("first response again for 1d");
    assertThat(pay.get("responses").propertyNames())
        .containsExactly("200", "400", "409", "422", "503");
    assertThat(pay.at("/responses/200/headers").propertyNames()).contains("Idempotent-Replayed");
    assertThat(description(pay.at("/responses/409")))
        .contains("request_in_progress", "result_unavailable", "outcome_unknown");
    assertThat(pay.at("/responses/503/headers").propertyNames()).contains("Retry-After");
    assertThat(
            pay.at("/responses/422/content/application~1problem+json/schema/properties")
                .propertyNames())
        .contains("status", "code");
  }

  @Test
  void whatTheApplicationWroteStaysAndThePropertiesOverrideTheAnnotation() {
    JsonNode refund = operation("refund");

    assertThat(description(refund)).startsWith("Pays back.").contains("1h30m", "even an error");
    assertThat(refund.get("parameters")).hasSize(1);
    assertThat(refund.at("/parameters/0/required").asBoolean()).isFalse();
    assertThat(description(refund.at("/responses/409")))
        .startsWith("Already shipped")
        .contains("request_in_progress");
  }

  @Test
  void eachOtherAnnotationShowsItsOwnPromiseAndErrors() {
    assertThat(description(operation("order"))).isEqualTo("For 5m, a duplicate is refused.");
    assertThat(description(operation("order").at("/responses/400"))).contains("key_missing");
    assertThat(description(operation("quote"))).contains("gets the first result");
    assertThat(description(operation("quote").at("/responses/422"))).contains("key_reused");
    assertThat(description(operation("draft"))).contains("300ms");
    assertThat(description(operation("draft").at("/responses/409")))
        .contains("superseded")
        .doesNotContain("duplicate_request");
  }

  @Test
  void stackedAnnotationsAddUpAndNameEachErrorOnce() {
    JsonNode checkout = operation("checkout");

    assertThat(checkout.at("/parameters/0/name").asString()).isEqualTo("Submit-Token");
    assertThat(description(checkout)).containsSubsequence("lasts 5m", "For 1s");
    assertThat(description(checkout.at("/responses/400"))).contains("token_missing");
    assertThat(description(checkout.at("/responses/409"))).containsOnlyOnce("duplicate_request");
  }

  @Test
  void anEndpointWithoutAnAnnotationIsLeftAlone() {
    assertThat(operation("plain").propertyNames()).doesNotContain("parameters", "description");
    assertThat(operation("plain").get("responses").propertyNames()).containsExactly("200");
  }

  private static JsonNode operation(String path) {
    return document.at("/paths/~1" + path + "/post");
  }

  private static String description(JsonNode node) {
    return node.get("description").asString();
  }

  @ImportAutoConfiguration({
    SpringDocConfiguration.class,
    SpringDocConfigProperties.class,
    SpringDocWebMvcConfiguration.class
  })
  static class Springdoc {}

  @RestController
  static class Api {

    @PostMapping("/pay")
    @IdempotencyKey
    public void pay() {}

    @PostMapping("/refund")
    @IdempotencyKey(name = "refund", ttl = 5, required = false, replayErrors = true)
    @Operation(description = "Pays back.")
    @ApiResponse(responseCode = "409", description = "Already shipped")
    public void refund(@RequestHeader(name = "idempotency-key", required = false) String key) {}

    @PostMapping("/order")
    @Idempotent(key = "#no")
    public void order(@RequestParam String no) {}

    @PostMapping("/quote")
    @Idempotent(onDuplicate = OnDuplicate.REPLAY)
    public String quote() {
      return "";
    }

    @PostMapping("/checkout")
    @SubmitToken
    @NoRepeatSubmit
    public void checkout() {}

    @PostMapping("/draft")
    @Debounce
    public void draft() {}

    @PostMapping("/plain")
    public void plain() {}
  }
}
