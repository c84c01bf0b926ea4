package dev.idempotent.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest(OrderController.class)
@AutoConfigureIdempotency
class OrderControllerTest {

  @Autowired MockMvcTester mvc;
  @Autowired IdempotencyClock clock;

  @Test
  void anOrderIsRefusedAgainForFiveMinutes() {
    assertThat(mvc.post().uri("/orders/42")).hasStatusOk();

    clock.advance(Duration.ofSeconds(299));
    assertThat(mvc.post().uri("/orders/42")).hasStatus(409);

    clock.advance(Duration.ofSeconds(1));
    assertThat(mvc.post().uri("/orders/42")).hasStatusOk();
  }

  @RepeatedTest(2)
  void eachTestStartsWithNoKeys() {
    assertThat(mvc.post().uri("/orders/42")).hasStatusOk();
    assertThat(mvc.post().uri("/orders/42")).hasStatus(409);
  }
}
