package dev.idempotent.spring.topology;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotencyException;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A master is lost under traffic and never comes back. Nobody tells the application. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("server")
class FailoverTest {
  /** Less than the minute for which Lettuce, left to itself, waits on a silent server. */
  private static final Duration RECOVERY = Duration.ofSeconds(50);

  /** With so many keys, every shard of a cluster has some. */
  private static final int KEYS = 30;

  private final Queue<String> ran = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService callers = Executors.newSingleThreadScheduledExecutor();
  private IdempotentOperation orders;

  enum Fault {
    KILLED,
    FROZEN;

    void applyTo(RedisServer master) {
      if (this == KILLED) {
        master.stop();
      } else {
        master.freeze();
      }
    }
  }

  @AfterEach
  void stopCallers() {
    callers.shutdownNow();
  }

  @ParameterizedTest
  @CsvSource({"LETTUCE,SENTINEL,KILLED", "LETTUCE,SENTINEL,FROZEN", "LETTUCE,CLUSTER,KILLED"})
  void replicatedKeysHoldAndCallsResume(Client client, Topology topology, Fault fault) {
    loseAMaster(new Deployment(client, topology, "idempotent.store-timeout=2s"), fault);
  }

  @Test
  @Tag("long")
  void lettucesOwnTimeOutDoesNotHideAFrozenMaster() {
    loseAMaster(
        new Deployment(
            Client.LETTUCE,
            Topology.SENTINEL,
            "idempotent.store-timeout=2s",
            "spring.data.redis.timeout=500ms"),
        Fault.FROZEN);
  }

  private void loseAMaster(Deployment deployment, Fault fault) {
    try (deployment) {
      orders = deployment.bean(Idempotency.class).operation("orders");
      List<String> done = keys("done");
      done.forEach(key -> eventually(() -> orders.runOnce(key, () -> ran.add(key))));
      // A completion that is written as the master dies may never reach the replica.
      await().atMost(RECOVERY).until(() -> deployment.bean(Guard.class).drain(Duration.ZERO));
      Gate gate = new Gate();
      List<String> running = keys("running");
      CompletableFuture<Void> holder = gate.holding(() -> holdAll(running, gate));
      Future<?> traffic =
          callers.scheduleWithFixedDelay(this::placeOrBeTurnedAway, 0, 20, TimeUnit.MILLISECONDS);

      deployment.failover(fault::applyTo);
      long promoted = System.nanoTime();

      eventually(() -> keys(UUID.randomUUID().toString()).forEach(this::place));
      System.out.printf(
          "%s, master %s: served %d ms after the promotion%n",
          deployment, fault, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - promoted));
      eventually(() -> assertAllRefused("duplicate_request", done));
      eventually(() -> assertAllRefused("request_in_progress", running));
      gate.open();
      holder.join();
      eventually(() -> assertAllRefused("duplicate_request", running));
      assertThat(ran).containsAll(done).containsAll(running).doesNotHaveDuplicates();
      assertThat(traffic).as("traffic, which ends at any error but store_unavailable").isNotDone();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "LETTUCE,CLUSTER,FROZEN",
    "JEDIS,STANDALONE,KILLED",
    "JEDIS,SENTINEL,KILLED",
    "JEDIS,SENTINEL,FROZEN",
    "JEDIS,CLUSTER,KILLED",
    "JEDIS,CLUSTER,FROZEN",
    "REDISSON,STANDALONE,KILLED",
    "REDISSON,SENTINEL,KILLED",
    "REDISSON,SENTINEL,FROZEN",
    "REDISSON,CLUSTER,KILLED",
    "REDISSON,CLUSTER,FROZEN"
  })
  void andWithEveryOtherClientAndFault(Client client, Topology topology, Fault fault) {
    replicatedKeysHoldAndCallsResume(client, topology, fault);
  }

  private void place(String key) {
    orders.call(key, () -> ran.add(key));
  }

  private void placeOrBeTurnedAway() {
    String key = UUID.randomUUID().toString();
    try {
      place(key);
    } catch (IdempotencyException refusal) {
      assertThat(refusal.getCode()).isEqualTo("store_unavailable");
      assertThat(ran).doesNotContain(key);
    }
  }

  /** Nests the calls, so that one thread holds all the keys. */
  private void holdAll(List<String> keys, Gate gate) {
    if (keys.isEmpty()) {
      gate.pass();
      return;
    }
    orders.runOnce(
        keys.get(0),
        () -> {
          ran.add(keys.get(0));
          holdAll(keys.subList(1, keys.size()), gate);
        });
  }

  private void assertAllRefused(String code, List<String> keys) {
    keys.forEach(key -> assertRefused(code, () -> place(key)));
  }

  private static void eventually(ThrowingRunnable step) {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(RECOVERY)
        .ignoreExceptionsInstanceOf(IdempotencyException.class)
        .untilAsserted(step);
  }

  private static List<String> keys(String kind) {
    return IntStream.range(0, KEYS).mapToObj(number -> kind + number).toList();
  }
}
