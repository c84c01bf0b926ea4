package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.idempotent.OnDuplicate;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** What the properties change, and what is refused at start-up. */
class SubmitSetupTest {

  @AfterEach
  void endRequest() {
    RequestContextHolder.resetRequestAttributes();
  }

  @Test
  void whenDisabledTheBeanRemainsAndEverythingIsLetThrough() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Handlers.class)
            .withoutRedis()
            .withMvc()
            .properties("idempotent.enabled=false")
            .start()) {
      Http http = new Http(TestApp.url(app));

      assertThat(app.getBean(SubmitTokens.class).issue()).isNotBlank();
      for (String path : new String[] {"/token", "/repeat", "/repeat", "/debounce"}) {
        assertThat(http.post(path, "").body()).isEqualTo("ran");
      }
      assertThat(http.post("/idempotent/tokens", "").statusCode())
          .as("the endpoint, which is off by default")
          .isEqualTo(404);
    }
  }

  @Test
  @Tag("server")
  void tokensDoNotInheritProceedingWithoutTheStore() {
    try (RedisServer redis = RedisServer.start();
        ConfigurableApplicationContext app = startOn(redis, "proceed")) {
      Handlers handlers = app.getBean(Handlers.class);
      SubmitTokens tokens = app.getBean(SubmitTokens.class);
      MockHttpServletRequest request = new MockHttpServletRequest();
      RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
      tokens.issue();
      request.addHeader("Submit-Token", tokens.issue());

      redis.stop();

      assertRefused("store_unavailable", handlers::token);
      assertRefused("store_unavailable", tokens::issue);
      assertThat(handlers.repeat()).isEqualTo("ran");
      assertThat(handlers.debounce()).isEqualTo("ran");
    }
  }

  @Test
  @Tag("server")
  void withoutTheStoreNothingRunsByDefault() {
    try (RedisServer redis = RedisServer.start();
        ConfigurableApplicationContext app = startOn(redis, "reject")) {
      redis.stop();

      assertRefused("store_unavailable", app.getBean(Handlers.class)::repeat);
      assertRefused("store_unavailable", app.getBean(Handlers.class)::debounce);
    }
  }

  private static ConfigurableApplicationContext startOn(RedisServer redis, String onFailure) {
    return TestApp.of(Handlers.class)
        .withMvc()
        .withRedis(redis.host(), redis.port())
        .properties("idempotent.on-store-failure=" + onFailure, "idempotent.store-timeout=2s")
        .start();
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(TokenOnService.class, "put it on a handler"),
        Arguments.of(SkippedToken.class, "use REPLAY"),
        Arguments.of(ReplayedFuture.class, "wait for the work in the handler"),
        Arguments.of(ZeroTtl.class, "ttl must be positive"),
        Arguments.of(BareWindow.class, "a bare number is seconds"),
        Arguments.of(NoKey.class, "set key"),
        Arguments.of(UnknownVariable.class, "#di"),
        Arguments.of(DebouncedFuture.class, "waits on its own thread"),
        Arguments.of(DebouncedListener.class, "use @Idempotent with a key"),
        Arguments.of(RepeatListener.class, "use @Idempotent with a key"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsRefusedAtStartUp(Class<?> bean, String advice) {
    assertThatException()
        .isThrownBy(() -> inMemory(bean).start())
        .withMessageContaining(bean.getName() + ".run(")
        .withMessageContaining(advice);
  }

  @Test
  void tokensAndDebouncedHandlersAreRefusedOnWebFlux() {
    assertThatException()
        .isThrownBy(() -> onWebFlux(TokenHandler.class).start())
        .withMessageContaining("tokens need Spring MVC");
    assertThatException()
        .isThrownBy(() -> onWebFlux(DebouncedHandler.class).start())
        .withMessageContaining("waits on its own thread");
  }

  @Test
  void overridingTheTokensOperationIsRefused() {
    assertThatException()
        .isThrownBy(
            () ->
                inMemory(TokenHandler.class)
                    .properties("idempotent.operations.submit-token.ttl=1s")
                    .start())
        .withMessageContaining("idempotent.token.ttl");
  }

  @Test
  void overloadsKeepTheirKeysApart() {
    try (ConfigurableApplicationContext app = inMemory(Overloads.class).start()) {
      Overloads overloads = app.getBean(Overloads.class);
      overloads.run(7);
      overloads.run(7L);

      assertRefused("duplicate_request", () -> overloads.run(7));
    }
  }

  private static TestApp inMemory(Class<?> bean) {
    return TestApp.of(bean).withoutRedis().properties("idempotent.store=memory");
  }

  private static TestApp onWebFlux(Class<?> bean) {
    return inMemory(bean)
        .web(WebApplicationType.REACTIVE)
        .with(
            "NettyReactiveWebServer",
            "HttpHandler",
            "WebFlux",
            "ReactiveMultipart",
            "WebSessionIdResolver");
  }

  @RestController
  static class Handlers {
    @SubmitToken
    @PostMapping("/token")
    String token() {
      return "ran";
    }

    @NoRepeatSubmit
    @PostMapping("/repeat")
    String repeat() {
      return "ran";
    }

    @Debounce
    @PostMapping("/debounce")
    String debounce() {
      return "ran";
    }
  }

  static class Overloads {
    @NoRepeatSubmit(ttl = 300)
    void run(int id) {}

    @NoRepeatSubmit(ttl = 300)
    void run(long id) {}
  }

  static class TokenHandler {
    @SubmitToken
    @PostMapping
    void run() {}
  }

  static class DebouncedHandler {
    @Debounce
    @PostMapping
    void run() {}
  }

  static class TokenOnService {
    @SubmitToken
    void run() {}
  }

  static class SkippedToken {
    @SubmitToken(onDuplicate = OnDuplicate.SKIP)
    @PostMapping
    void run() {}
  }

  static class ReplayedFuture {
    @SubmitToken(onDuplicate = OnDuplicate.REPLAY)
    @PostMapping
    CompletableFuture<String> run() {
      return CompletableFuture.completedFuture("redirect:/");
    }
  }

  static class ZeroTtl {
    @NoRepeatSubmit(ttl = 0)
    void run() {}
  }

  static class BareWindow {
    @Debounce(window = "300")
    void run() {}
  }

  static class NoKey {
    @Debounce
    void run(long id) {}
  }

  static class UnknownVariable {
    @Debounce(key = "#di")
    void run(long id) {}
  }

  static class DebouncedListener {
    @Debounce
    @KafkaListener(topics = "orders")
    void run() {}
  }

  static class RepeatListener {
    @NoRepeatSubmit
    @KafkaListener(topics = "orders")
    void run() {}
  }

  static class DebouncedFuture {
    @Debounce
    CompletableFuture<Void> run() {
      return CompletableFuture.completedFuture(null);
    }
  }
}
