package dev.idempotent.spring.internal.redis;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotent;
import dev.idempotent.NotInFingerprint;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.StoreFullException;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.State;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A Redis that is alive, but slow, full, out of reach or behind something particular. */
@Tag("server")
class RedisPressureTest {

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final RedisServer redis = RedisServer.start();
  private final TcpProxy proxy = TcpProxy.to(redis.host(), redis.port());
  private final AtomicInteger runs = new AtomicInteger();
  private final Runnable count = runs::incrementAndGet;
  private final List<ConfigurableApplicationContext> apps = new ArrayList<>();

  @AfterEach
  void stop() {
    proxy.resume();
    apps.forEach(ConfigurableApplicationContext::close);
    proxy.close();
    redis.close();
  }

  @ParameterizedTest
  @CsvSource({"500ms,60s", "500ms,300ms", "2s,500ms"})
  void aBlackHoleCostsNoThreadsAndShowsInHealthAndMeters(
      String ourTimeout, String lettucesTimeout) {
    Orders orders =
        start(
            app(ourTimeout)
                .with("Metrics", "CompositeMeterRegistry", "SimpleMetricsExport")
                .properties("spring.data.redis.timeout=" + lettucesTimeout));
    HealthIndicator health = apps.get(0).getBean(HealthIndicator.class);
    Gauge available =
        apps.get(0).getBean(MeterRegistry.class).get("idempotent.store.available").gauge();
    awaitService(orders);
    assertThat(health.health().getStatus().getCode()).isEqualTo("UP");

    proxy.silence();
    List.of("1", "2", "3")
        .forEach(id -> assertRefused("store_unavailable", () -> orders.place(id, count)));

    assertThat(assertRefused("store_unavailable", () -> orders.place("4", count)))
        .hasRootCauseMessage("The store has stopped answering, and is being probed");
    assertThat(health.health().getStatus().getCode()).isEqualTo("DEGRADED");
    assertThat(available.value()).isZero();

    proxy.resume();
    long back = System.nanoTime();
    await("recovery without any call").atMost(PATIENCE).until(() -> available.value() == 1);
    System.out.println("Redis: served again after " + Duration.ofNanos(System.nanoTime() - back));
    orders.place("4", count);
    assertThat(runs).hasValue(1);
  }

  @Test
  void aClaimWhoseReplyIsLostIsTakenBackAlthoughNoOtherCallComes() {
    Orders orders = start(app("500ms"));
    awaitService(orders);
    proxy.delayReplies(Duration.ofHours(1));

    assertRefused("store_unavailable", () -> orders.place("1", count));
    assertThat(redis.cli("GET", "place:1")).startsWith("1:R:");
    proxy.resume();

    await().atMost(PATIENCE).until(() -> redis.cli("EXISTS", "place:1").equals("0"));
  }

  @Test
  @Tag("long")
  void aConnectionThatTakesLongerToOpenThanOneCommandMayIsStillUsed() {
    Orders orders = start(app("2s"));
    // On Redis 6.2 the first claim takes two round trips, to learn that SET has no NX with GET.
    awaitService(orders);
    proxy.delayReplies(Duration.ofMillis(1_100));
    orders.place("1", count);

    proxy.cut();

    awaitService(orders);
  }

  @Test
  void aRenewalDoesNotWaitBehindABacklogOfClaims() {
    awaitService(start(app("20s")));
    // A completion that the silence swallows would hold the shutdown up for the whole time-out.
    IdempotencyStore store = TestApp.settledStore(apps.get(0));
    store.claim("running", 1, PATIENCE).join();
    proxy.silence();
    proxy.resume();

    var backlog =
        store.claimAll(IntStream.range(0, 300).mapToObj(String::valueOf).toList(), 2, PATIENCE);

    assertThat(store.update(Change.renew("running", 1, PATIENCE)))
        .succeedsWithin(Duration.ofSeconds(15))
        .isEqualTo(true);
    assertThat(backlog).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void aSlowRedisThatHasSaidRunningLetsNoDuplicateProceed() {
    Orders orders = start(app("5s").properties("idempotent.on-store-failure=proceed"));
    awaitService(orders);
    redis.cli("SET", "place:1", "1:R:0000000000000001:300000", "PX", "300000");
    // There is time for one reply, and not for two.
    proxy.delayReplies(Duration.ofMillis(2_600));

    assertRefused("request_in_progress", () -> orders.place("1", count));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aFullRedisRefusesNewKeysOnly(String client) {
    Orders orders = start(app("20s").properties("spring.data.redis.client-type=" + client));
    orders.replayed("old", count);

    orders.replayed(
        "running",
        () -> {
          redis.cli("CONFIG", "SET", "maxmemory", "1");
          assertThat(assertRefused("store_unavailable", () -> orders.place("new", count)))
              .hasCauseInstanceOf(StoreFullException.class)
              .rootCause()
              .hasMessageContaining("OOM");
          assertThat(orders.replayed("old", count)).isEqualTo("result");
          // Only a renewal brings this down to the lease again.
          assertThat(redis.cli("EXPIRE", "replayed:running", "3600")).isEqualTo("1");
          await()
              .atMost(PATIENCE)
              .untilAsserted(
                  () ->
                      assertThat(Long.parseLong(redis.cli("TTL", "replayed:running")))
                          .isBetween(1L, 6L));
          assertRefused("request_in_progress", () -> orders.replayed("running", count));
        });

    assertThat(redis.cli("GET", "replayed:running")).startsWith("1:D:");
    assertThat(orders.replayed("running", count)).isEqualTo("result");
    assertThat(runs).hasValue(1);
  }

  @Test
  @Tag("long")
  void withReadFromTheHostMayBeAReplica() {
    try (RedisServer replica =
        RedisServer.start("--replicaof", redis.host(), String.valueOf(redis.port()))) {
      redis.cli("CONFIG", "SET", "repl-diskless-sync-delay", "0");
      await()
          .atMost(PATIENCE)
          .until(() -> replica.cli("INFO", "replication").contains("master_link_status:up"));
      Orders orders =
          start(
              app("20s")
                  .withRedis(replica.host(), replica.port())
                  .properties("spring.data.redis.lettuce.read-from=replica-preferred"));

      orders.replayed("1", count);

      assertThat(redis.cli("GET", "replayed:1")).startsWith("1:D:");
    }
  }

  @Test
  void theDocumentedAclIsEnoughInAnyDatabase() throws IOException {
    String rule =
        Files.readAllLines(Path.of("../docs/configuration.md")).stream()
            .map(String::strip)
            .filter(line -> line.startsWith("ACL SETUSER"))
            .findFirst()
            .orElseThrow();
    assertThat(redis.cli(rule.split(" "))).isEqualTo("OK");
    Orders orders =
        start(
            app("20s")
                .properties(
                    "idempotent.key-prefix=idem:",
                    "spring.data.redis.database=3",
                    "spring.data.redis.username=shop",
                    "spring.data.redis.password=secret"));

    orders.replayed("1", () -> redis.cli("CONFIG", "SET", "maxmemory", "1"));

    assertThat(redis.cli("INFO", "keyspace")).contains("db3:keys=1,");
    assertThat(TestApp.store(apps.get(0)).find("idem:replayed:1").join().orElseThrow().state())
        .isEqualTo(State.DONE);
  }

  @Test
  void theStoresCommandsStartNoTraces() {
    Orders orders = start(app("20s").with("Observation", "LettuceObservation"));
    Queue<Observation.Context> started = new ConcurrentLinkedQueue<>();
    orders.replayed("warm-up", count);
    apps.get(0)
        .getBean(ObservationRegistry.class)
        .observationConfig()
        .observationHandler(context -> started.add(context));

    orders.replayed("1", count);
    assertThat(started)
        .extracting(Observation.Context::getName)
        .containsExactly("idempotent.guard");

    apps.get(0).getBean(StringRedisTemplate.class).hasKey("the application's own");
    assertThat(started).hasSizeGreaterThan(1);
  }

  private TestApp app(String timeout) {
    return TestApp.of(Orders.class)
        .withRedis(proxy.host(), proxy.port())
        .properties("idempotent.key-prefix=", "idempotent.store-timeout=" + timeout);
  }

  private Orders start(TestApp app) {
    apps.add(app.start());
    return apps.get(apps.size() - 1).getBean(Orders.class);
  }

  private static void awaitService(Orders orders) {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                catchThrowable(() -> orders.place(UUID.randomUUID().toString(), () -> {})) == null);
  }

  static class Orders {

    @Idempotent(name = "place", key = "#id")
    void place(String id, Runnable work) {
      work.run();
    }

    @Idempotent(name = "replayed", key = "#id", lease = "6s", onDuplicate = OnDuplicate.REPLAY)
    String replayed(String id, @NotInFingerprint Runnable work) {
      work.run();
      return "result";
    }
  }
}
