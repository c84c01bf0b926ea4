package dev.idempotent.compatibility;

import static dev.idempotent.compatibility.FreshClone.SAMPLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SampleAotTest {
  private static final String ORDER =
      "{\"userId\": \"1\", \"orderId\": \"1\", \"productId\": 1, \"quantity\": 1}";

  @Test
  void theSampleRefusesADoubleOrderWhenProcessedAheadOfTime() throws Exception {
    Path jar = FreshClone.installed().resolve(Path.of(SAMPLE, "target", SAMPLE + ".jar"));
    List<String> properties = List.of("spring.aot.enabled=true");

    try (RunningApplication shop = new RunningApplication(Jdks.CURRENT, jar, properties)) {
      shop.process.awaitLine("Starting AOT-processed");
      shop.process.awaitLine("The shop is open");

      assertThat(shop.post("/api/orders", ORDER).statusCode()).isEqualTo(201);
      assertThat(shop.redis.cli("KEYS", "*")).isNotEmpty();
      assertThat(shop.post("/api/orders", ORDER).statusCode()).isEqualTo(409);
    }
  }
}
