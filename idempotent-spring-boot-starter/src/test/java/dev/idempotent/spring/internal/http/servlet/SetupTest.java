package dev.idempotent.spring.internal.http.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.multipart;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.servlet.Filter;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.scheduling.annotation.Async;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.context.request.RequestContextHolder;

class SetupTest {

  /** MockMvc leaves its request on the thread when a handler throws. */
  @AfterEach
  void endRequest() {
    RequestContextHolder.resetRequestAttributes();
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(NoHandler.class, "handles no HTTP requests"),
        Arguments.of(Asynchronous.class, "@Async"),
        Arguments.of(CheckedAfterwards.class, "cannot check a replay"),
        Arguments.of(UnitAlone.class, "timeUnit has no effect"),
        Arguments.of(AlwaysReleased.class, "keeps nothing to replay"),
        Arguments.of(Misspelt.class, "#reslt"),
        Arguments.of(Nameless.class, "durable needs a name"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeStopsTheStartAndIsNamed(Class<?> bean, String cause) {
    assertThatThrownBy(TestApp.of(bean).withoutRedis().properties("idempotent.store=memory")::start)
        .hasMessageContainingAll("@IdempotencyKey on " + bean.getName() + ".pay()", cause);
  }

  @Test
  void whenDisabledEveryRequestRuns() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Handlers.class).withMvc().properties("idempotent.enabled=false").start()) {
      assertThat(new Http(TestApp.url(app)).post("/primitive", "{}").statusCode()).isEqualTo(200);
    }
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  @Tag("server")
  void unknownCallersShareKeysWithOneWarningAndAStoreOutageIsNotPassedOver(CapturedOutput log) {
    RedisServer redis = RedisServer.shared();
    try (TcpProxy network = TcpProxy.to(redis.host(), redis.port());
        ConfigurableApplicationContext app =
            TestApp.of(Handlers.class)
                .withMvc()
                .withRedis(network.host(), network.port())
                .properties(
                    "idempotent.http.header=X-Key",
                    "idempotent.on-store-failure=proceed",
                    "idempotent.store-timeout=3s")
                .start()) {
      Http http = new Http(TestApp.url(app));
      HttpResponse<String> first =
          Awaitility.await()
              .atMost(Duration.ofSeconds(60))
              .until(
                  () -> http.post("/page", "{}", "X-Key", "1"), sent -> sent.statusCode() == 200);

      Client.assertReplayed(first, http.post("/page", "{}", "X-Key", "1"));
      assertThat(log.getAll()).containsOnlyOnce("CallerResolver");

      network.refuse();
      network.cut();
      Client.assertProblem(503, "store_unavailable", http.post("/page", "{}", "X-Key", "2"));
      network.resume();
    }
  }

  @Test
  void withoutAnErrorPageTheErrorIsStillStored() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Handlers.class)
            .web(WebApplicationType.SERVLET)
            .with("TomcatServletWebServer", "DispatcherServlet", "WebMvc")
            .start()) {
      Http http = new Http(TestApp.url(app));
      for (String path : new String[] {"/stripe-like/sendError", "/stripe-like/unhandled"}) {
        String key = UUID.randomUUID().toString();
        int status = http.post(path, "{}", "Idempotency-Key", key).statusCode();
        HttpResponse<String> retry = http.post(path, "{}", "Idempotency-Key", key);

        assertThat(retry.statusCode()).isEqualTo(status);
        assertThat(retry.headers().firstValue("Idempotent-Replayed")).contains("true");
        assertThat(Till.RUNS.get(key)).isOne();
      }
    }
  }

  @Test
  void mockMvcReplaysWithTheFilterAndSaysWhatIsMissingWithoutIt() throws Exception {
    WebApplicationContext app = (WebApplicationContext) Till.app();
    MockMvc mvc =
        MockMvcBuilders.webAppContextSetup(app)
            .addFilters(app.getBean("idempotencyKeyFilter", Filter.class))
            .build();
    String key = UUID.randomUUID().toString();
    RequestBuilder error = post("/stripe-like/sendError").header("Idempotency-Key", key);

    assertThat(mvc.perform(error).andReturn().getResponse().getErrorMessage())
        .isNotEmpty()
        .isEqualTo(mvc.perform(error).andReturn().getResponse().getErrorMessage());
    assertThat(upload(mvc, key, 1).getContentAsString())
        .isNotEmpty()
        .isEqualTo(upload(mvc, key, 1).getContentAsString());
    assertThat(upload(mvc, key, 2).getStatus()).isEqualTo(422);
    assertThatThrownBy(() -> MockMvcBuilders.webAppContextSetup(app).build().perform(error))
        .hasMessageContaining("idempotencyKeyFilter");
  }

  private static MockHttpServletResponse upload(MockMvc mvc, String key, int size)
      throws Exception {
    return mvc.perform(
            multipart("/upload")
                .file("file", new byte[size])
                .param("title", "scan")
                .header("Idempotency-Key", key))
        .andReturn()
        .getResponse();
  }

  static class NoHandler {
    @IdempotencyKey
    public void pay() {}
  }

  static class Asynchronous {
    @PostMapping
    @Async
    @IdempotencyKey
    public void pay() {}
  }

  @PostAuthorize("returnObject == authentication.name")
  static class CheckedAfterwards {
    @PostMapping
    @IdempotencyKey
    public String pay() {
      return "payer";
    }
  }

  static class UnitAlone {
    @PostMapping
    @IdempotencyKey(timeUnit = TimeUnit.HOURS)
    public void pay() {}
  }

  static class AlwaysReleased {
    @PostMapping
    @IdempotencyKey(releaseIf = "true")
    public void pay() {}
  }

  static class Misspelt {
    @PostMapping
    @IdempotencyKey(releaseIf = "#reslt == null")
    public void pay() {}
  }

  static class Nameless {
    @PostMapping
    @IdempotencyKey(durable = true)
    public void pay() {}
  }
}
