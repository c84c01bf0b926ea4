package dev.idempotent.spring.internal.http.reactive;

import static dev.idempotent.spring.internal.run.Job.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.run.Job;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableReactiveMethodSecurity;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;

/** The shared cases on WebFlux, and what only it has. */
@Tag("slow")
class OnWebFluxTest extends WebCases {

  private static final AtomicInteger HANG_UPS = new AtomicInteger();

  @Override
  TestApp stack(Class<?>... common) {
    return webFlux(with(common, Handlers.class, Users.class, WholeReads.class));
  }

  static TestApp webFlux(Class<?>... beans) {
    return TestApp.of(beans)
        .web(WebApplicationType.REACTIVE)
        // One request never ends, and a graceful shutdown would wait for it.
        .properties("server.shutdown=immediate")
        .with(
            "NettyReactiveWebServer",
            "HttpHandler",
            "WebFlux",
            "ErrorWebFlux",
            "Codecs",
            "Jackson");
  }

  @BeforeEach
  void nobodyHasHungUp() {
    HANG_UPS.set(0);
  }

  @Override
  void hangUpIsNoticed() {
    soon().until(() -> HANG_UPS.get() > 0);
  }

  @Test
  void aBodyThatTheHandlerReadsLaterCountsTooUpToALimit() {
    assertThat(http.post("/lazy", order, KEY, job.quick().id).body()).isEqualTo("run 1");

    assertThat(http.post("/lazy", order, KEY, job.id).body()).isEqualTo("run 1");
    assertProblem(http.post("/lazy", order.replace(":5", ":6"), KEY, job.id), 422, "key_reused");
    assertThat(http.post("/lazy", " ".repeat(1024 * 1024 + 1), KEY, job.id).body()).contains("413");
  }

  @Test
  void aHandlerThatWritesTheResponseItselfIsGuardedAndReplayed() {
    String path = "/raw?id=" + job.quick().id;
    assertThat(http.post(path, "{}", KEY, job.id).body()).isEqualTo("run 1");
    noClaimIsLeft();

    HttpResponse<String> retry = http.post(path, "{}", KEY, job.id);

    assertThat(retry.body()).isEqualTo("run 1");
    assertThat(header(retry, REPLAYED)).isEqualTo("true");
    assertProblem(http.post(path, "{}", KEY, "another"), 409, "duplicate_request");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/reads-twice-guarded", "/reads-keyed"})
  void eachOfTwoGuardsSeesTheBodyThatTheHandlerReadsAndSoDoesTheHandler(String path) {
    String other = order.replace(":5", ":6");

    assertThat(http.post(path, order, KEY, job.id + "a").body()).isEqualTo(order);
    assertThat(http.post(path, other, KEY, job.id + "b").body()).isEqualTo(other);
    assertProblem(http.post(path, order, KEY, job.id + "c"), 409, "duplicate_request");
  }

  @Test
  void aHandlerThatCanNeverEndIsGivenUp() {
    CompletableFuture<HttpResponse<String>> first =
        http.postAsync("/never?id=" + job.quick().id, "{}", KEY, job.id);
    job.awaitStart();

    soon()
        .until(
            () -> {
              System.gc();
              return app.getBean(Guard.class).running() == 0;
            });

    assertProblem(http.post("/never?id=" + job.id, "{}", KEY, job.id), 409, "outcome_unknown");
    assertThat(first).isNotDone();
  }

  @RestController
  static class Handlers {
    @PostMapping("/session")
    public void session(WebSession session) {
      session.start();
    }

    @PostMapping("/upload")
    @Idempotent
    public Mono<String> upload(@RequestPart FilePart file) {
      return DataBufferUtils.join(file.content()).map(content -> "got " + content.toString(UTF_8));
    }

    @PostMapping("/keyed-upload")
    @IdempotencyKey
    public Mono<String> keyedUpload(@RequestPart FilePart file) {
      return upload(file);
    }

    @PostMapping("/lazy")
    @IdempotencyKey
    public Mono<String> lazy(@RequestBody Mono<Till.Purchase> order) {
      return order.flatMap(read -> Mono.fromFuture(Job.run(read.id())));
    }

    @PostMapping("/raw")
    @IdempotencyKey
    @Idempotent(key = "#id")
    public Mono<Void> raw(@RequestParam String id, ServerHttpResponse response) {
      return response.writeWith(
          Mono.fromFuture(Job.run(id))
              .map(text -> response.bufferFactory().wrap(text.getBytes(UTF_8))));
    }

    @PostMapping("/reads-twice-guarded")
    @NoRepeatSubmit(ttl = 300)
    @Idempotent
    public Mono<String> readsTwiceGuarded(ServerHttpRequest request) {
      return DataBufferUtils.join(request.getBody()).map(body -> body.toString(UTF_8));
    }

    @PostMapping("/reads-keyed")
    @IdempotencyKey
    @NoRepeatSubmit(ttl = 300)
    public Mono<String> readsKeyed(ServerHttpRequest request) {
      return readsTwiceGuarded(request);
    }

    @PostMapping("/never")
    @IdempotencyKey
    public Mono<String> never(@RequestParam String id) {
      return Mono.fromFuture(Job.run(id)).then(Mono.never());
    }
  }

  @EnableReactiveMethodSecurity
  static class Users {
    @Bean
    WebFilter logIn() {
      return (exchange, chain) -> {
        HttpHeaders headers = exchange.getRequest().getHeaders();
        Mono<Void> served = chain.filter(exchange).doOnCancel(HANG_UPS::incrementAndGet);
        return headers.getFirst("X-User") == null
            ? served
            : served.contextWrite(
                ReactiveSecurityContextHolder.withAuthentication(
                    new TestingAuthenticationToken(
                        headers.getFirst("X-User"), "", "ROLE_" + headers.getFirst("X-Role"))));
      };
    }
  }

  /**
   * Netty's reads shrink after small requests, and Spring's multipart parser fails on some cuts.
   */
  static class WholeReads implements NettyServerCustomizer {
    @Override
    public HttpServer apply(HttpServer server) {
      return server.childOption(
          ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(16_384));
    }
  }
}
