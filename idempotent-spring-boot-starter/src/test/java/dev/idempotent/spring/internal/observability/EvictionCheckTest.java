package dev.idempotent.spring.internal.observability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class EvictionCheckTest {

  @Test
  @Tag("server")
  void startUpWarnsOfAPolicyThatDropsKeysAlthoughConfigIsDisabled(CapturedOutput log) {
    startWithout("CONFIG", log, "maxmemory-policy is volatile-lru");

    assertThat(log).contains("WARN", "Set it to noeviction");
  }

  @Test
  @Tag("server")
  void aServerThatWillNotSayCausesNoWarning(CapturedOutput log) {
    startWithout("INFO", log, "does not tell its eviction policy");

    assertThat(log).doesNotContainPattern("WARN.*EvictionCheck");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1000, allkeys-lfu, true",
    "'', 1000, noeviction, false",
    "'', 0, allkeys-lru, false",
    "'', , volatile-ttl, true",
    "127.0.0.1:7001., 1000, allkeys-lru, true",
    "127.0.0.1:7001., 0, allkeys-lru, false"
  })
  void aPolicyCountsUnlessMemoryIsKnownToBeUnlimited(
      String node, String limit, String policy, boolean evicts) {
    Properties info = new Properties();
    info.setProperty(node + "maxmemory_policy", policy);
    if (limit != null) {
      info.setProperty(node + "maxmemory", limit);
    }

    assertThat(EvictionCheck.evictingPolicy(info).isPresent()).isEqualTo(evicts);
  }

  private static void startWithout(String command, CapturedOutput log, String awaited) {
    try (RedisServer redis =
            RedisServer.start(
                "--maxmemory",
                "50mb",
                "--maxmemory-policy",
                "volatile-lru",
                "--rename-command",
                command,
                "hidden");
        ConfigurableApplicationContext app =
            TestApp.of(Payments.class)
                .withRedis(redis.host(), redis.port())
                .properties("logging.level." + EvictionCheck.class.getName() + "=debug")
                .start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> log.getAll().contains(awaited));
      app.getBean(Payments.class).pay("1", Payments.SUCCEED);
    }
  }
}
