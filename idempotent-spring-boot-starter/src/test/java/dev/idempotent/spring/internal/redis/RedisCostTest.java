package dev.idempotent.spring.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

@Tag("server")
class RedisCostTest {

  private final RedisServer redis = RedisServer.start();
  private final ConfigurableApplicationContext app =
      TestApp.of(Orders.class)
          .withRedis(redis.host(), redis.port())
          .properties("idempotent.key-prefix=idem:")
          .start();
  private final Orders orders = app.getBean(Orders.class);

  @AfterEach
  void stop() {
    app.close();
    redis.close();
  }

  @Test
  void aFirstCallWaitsForOneCommandAndNothingAfterIt() {
    orders.place("warm-up", () -> {});
    await()
        .until(
            () ->
                redis
                    .cli("GET", "idem:" + Orders.class.getName() + ".place:warm-up")
                    .startsWith("1:D:"));
    redis.cli("CONFIG", "RESETSTAT");

    CompletableFuture<Void> call =
        CompletableFuture.runAsync(
            () ->
                orders.place(
                    "1",
                    () -> {
                      assertThat(redis.cli("INFO", "commandstats"))
                          .contains("cmdstat_set:calls=1,")
                          .doesNotContain("cmdstat_get", "cmdstat_pttl");
                      redis.freeze();
                    }));

    // A call that awaited its completion would now sit out the store's time-out of 20 s.
    try {
      assertThat(call).succeedsWithin(Duration.ofSeconds(15));
    } finally {
      redis.thaw();
    }
  }

  @Test
  void aUuidKeyUnderALongClassNameTakesAtMost200Bytes() {
    String id = UUID.randomUUID().toString();
    String key = "idem:" + Orders.class.getName() + ".place:" + id;

    orders.place(
        id,
        () ->
            assertThat(Integer.parseInt(redis.cli("MEMORY", "USAGE", key)))
                .isLessThanOrEqualTo(200));

    await().until(() -> redis.cli("GET", key).startsWith("1:D:"));
    assertThat(Integer.parseInt(redis.cli("MEMORY", "USAGE", key))).isLessThanOrEqualTo(200);
  }

  @Test
  void tenThousandRunningCallsAreRenewedWithoutAThreadMore() {
    Guard guard = app.getBean(Guard.class);
    Operation operation = Operation.builder("many", Duration.ofSeconds(6)).build();
    orders.place("warm-up", () -> {});
    long threadsStarted = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();

    List<Admission> claims =
        IntStream.range(0, 10_000)
            .mapToObj(i -> guard.admit(new Call(operation, "many:" + i, code -> "")))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    await()
        .pollInSameThread()
        .during(Duration.ofSeconds(7))
        .atMost(Duration.ofSeconds(30))
        .until(() -> guard.find("many:9999").join().isPresent());

    // The JVM and other tests' servers may start a few of their own.
    assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threadsStarted)
        .isLessThan(5);
    assertThat(redis.cli("DBSIZE")).isEqualTo("10001");
    claims.stream()
        .map(claim -> ((Claim) claim).end(Ending.NEVER_STARTED))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(redis.cli("DBSIZE")).isEqualTo("1");
  }

  static class Orders {
    @Idempotent(key = "#id")
    void place(String id, Runnable work) {
      work.run();
    }
  }
}
