package dev.idempotent.spring.internal.codec;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.Tier;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** The holder runs on one instance and its duplicates wait on another. */
class WaitForTest {

  private static final AtomicInteger RUNS = new AtomicInteger();
  private static volatile Gate gate;
  private static volatile boolean firstFails;

  private static RedisServer redis;
  private static ConfigurableApplicationContext one;
  private static ConfigurableApplicationContext other;
  private static Invoices holder;
  private static Invoices waiter;

  private final String no = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    redis = Tier.isQuick() ? null : RedisServer.start();
    one = instance();
    other = instance();
    holder = one.getBean(Invoices.class);
    waiter = other.getBean(Invoices.class);
  }

  private static ConfigurableApplicationContext instance() {
    TestApp app =
        TestApp.of(Invoices.class, Claims.class).properties("idempotent.key-prefix=idem:");
    return (redis == null ? app : app.withRedis(redis.host(), redis.port())).start();
  }

  @AfterAll
  static void stop() {
    one.close();
    other.close();
    if (redis != null) {
      redis.close();
    }
  }

  @BeforeEach
  void reset() {
    gate = new Gate();
    firstFails = false;
    RUNS.set(0);
  }

  @Test
  void aWaiterReplaysTheResult() {
    CompletableFuture<String> first = holding(() -> holder.issue(no));
    List<CompletableFuture<String>> waiting = waiting(1, () -> waiter.issue(no));

    gate.open();

    assertThat(waiting.get(0).join()).isEqualTo(first.join()).isEqualTo("run 1");
  }

  @Test
  void withoutReplayAWaiterIsRefusedAsAlreadyDone() {
    CompletableFuture<String> first = holding(() -> holder.send(no));
    List<CompletableFuture<String>> waiting = waiting(1, () -> waiter.send(no));

    gate.open();

    assertThat(first.join()).isEqualTo("run 1");
    assertThat(waiting.get(0).join()).isEqualTo("duplicate_request");
  }

  @Test
  void ifTheFirstFailsOneWaiterRunsAndTheOthersReplayThat() {
    firstFails = true;
    CompletableFuture<String> first = holding(() -> holder.issue(no));
    List<CompletableFuture<String>> waiting = waiting(20, () -> waiter.issue(no));

    gate.open();

    assertThat(waiting.stream().map(CompletableFuture::join)).containsOnly("run 2");
    assertThat(first).failsWithin(Duration.ofMinutes(1));
    assertThat(RUNS).hasValue(2);
  }

  @Test
  @Tag("server")
  void aWaiterThatGivesUpLeavesTheHoldersKeyAsItWas() {
    CompletableFuture<String> first = holding(() -> holder.print(no));
    String key = "idem:print:" + no;
    String value = redis.cli("GET", key);
    long start = System.nanoTime();

    assertRefused("request_in_progress", () -> waiter.print(no));

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(200));
    assertThat(redis.cli("GET", key)).isEqualTo(value).startsWith("1:R");
    assertThat(other.getBean(Claims.class).updatesSinceLastClaim).hasValue(0);
    gate.open();
    assertThat(first.join()).isEqualTo("run 1");
  }

  @Test
  @Tag("server")
  void aThousandWaitersShareOnePoll() {
    CompletableFuture<String> first = holding(() -> holder.issue(no));
    long beforeArrival = commands();
    long arrival = System.nanoTime();
    List<CompletableFuture<String>> waiting = waiting(1_000, () -> waiter.issue(no));
    long whileWaiting = commands();
    long start = System.nanoTime();

    await().atMost(Duration.ofMinutes(1)).until(() -> commands() >= whileWaiting + 10);
    gate.open();

    assertThat(waiting.stream().map(CompletableFuture::join)).containsOnly(first.join());
    // Arriving costs a claim and a look. From then on only time costs: a poll in 40 ms.
    assertThat(whileWaiting - beforeArrival).isBetween(1_000L, 2_000 + polls(arrival));
    assertThat(commands() - whileWaiting).isLessThanOrEqualTo(polls(start));
  }

  /** Returns how many polls fit since then, and a few for the holder's own writes. */
  private static long polls(long since) {
    return Duration.ofNanos(System.nanoTime() - since).toMillis() / 40 + 10;
  }

  /** Counts what a store sends. Redis also counts a SET that a script makes. */
  private static long commands() {
    Matcher calls =
        Pattern.compile("cmdstat_(?:set|eval):calls=(\\d+)")
            .matcher(redis.cli("INFO", "commandstats"));
    return calls.results().mapToLong(found -> Long.parseLong(found.group(1))).sum();
  }

  private static CompletableFuture<String> holding(Supplier<String> call) {
    CompletableFuture<String> running = onOwnThread(call);
    gate.awaitArrival();
    return running;
  }

  /** Returns once all have found the key taken. */
  private static List<CompletableFuture<String>> waiting(int count, Supplier<String> call) {
    AtomicInteger claims = other.getBean(Claims.class).answered;
    int before = claims.get();
    List<CompletableFuture<String>> calls =
        IntStream.range(0, count).mapToObj(i -> onOwnThread(call)).toList();
    await().atMost(Duration.ofMinutes(1)).until(() -> claims.get() == before + count);
    assertThat(calls).noneMatch(CompletableFuture::isDone);
    return calls;
  }

  private static CompletableFuture<String> onOwnThread(Supplier<String> call) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return call.get();
          } catch (IdempotencyException refused) {
            return refused.getCode();
          }
        },
        task -> new Thread(task).start());
  }

  static class Claims implements GuardListener {
    final AtomicInteger answered = new AtomicInteger();
    final AtomicInteger updatesSinceLastClaim = new AtomicInteger();

    @Override
    public void storeCalled(String command, long nanos, Throwable failure) {
      if (command.equals("claim")) {
        updatesSinceLastClaim.set(0);
        answered.incrementAndGet();
      } else if (!command.equals("find")) {
        updatesSinceLastClaim.incrementAndGet();
      }
    }
  }

  static class Invoices {
    @Idempotent(key = "#no", onDuplicate = OnDuplicate.REPLAY, waitFor = "2m")
    public String issue(String no) {
      return work();
    }

    @Idempotent(key = "#no", waitFor = "2m")
    String send(String no) {
      return work();
    }

    @Idempotent(name = "print", key = "#no", waitFor = "200ms")
    String print(String no) {
      return work();
    }

    private static String work() {
      int run = RUNS.incrementAndGet();
      gate.pass();
      if (firstFails && run == 1) {
        throw new IllegalStateException("The printer is on fire");
      }
      return "run " + run;
    }
  }
}
