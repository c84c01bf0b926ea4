package dev.idempotent.spring.test;

import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@WebFluxTest(WebFluxSliceTest.Handlers.class)
@Import(WebFluxSliceTest.Handlers.class)
@AutoConfigureIdempotency
@Tag("slow")
class WebFluxSliceTest {

  @Autowired WebTestClient client;
  @Autowired IdempotencyClock clock;

  @BeforeEach
  void bePatient() {
    client = client.mutate().responseTimeout(Duration.ofMinutes(1)).build();
  }

  @Test
  void aRepeatIsRefusedUntilTheClockMoves() {
    post("/repeat").expectStatus().isOk();
    post("/repeat").expectStatus().isEqualTo(409);
    clock.advance(Duration.ofSeconds(1));
    post("/repeat").expectStatus().isOk();
  }

  @Test
  void aRetryIsReplayed() {
    post("/header").expectHeader().doesNotExist("Idempotent-Replayed");
    post("/header").expectHeader().valueEquals("Idempotent-Replayed", "true");
  }

  private WebTestClient.ResponseSpec post(String path) {
    WebTestClient.ResponseSpec response =
        client
            .post()
            .uri(path)
            .header("Idempotency-Key", "k")
            .header("Authorization", "Bearer alice")
            .exchange();
    response.expectBody().returnResult();
    return response;
  }

  @RestController
  static class Handlers {

    @PostMapping("/repeat")
    @NoRepeatSubmit
    public Mono<String> repeat() {
      return Mono.just("done");
    }

    @PostMapping("/header")
    @IdempotencyKey
    public Mono<String> header() {
      return Mono.just("done");
    }
  }
}
