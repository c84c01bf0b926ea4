package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Patience.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The application's observation handlers must not run on a thread that other calls need. */
@ExtendWith(NamedCases.class)
class BlockedObservationHandlerTest {

  @AutoClose
  private final ConfigurableApplicationContext app =
      Apps.plain(Jobs.class, Blocker.class, CountingStore.class).with("Observation").start();

  private final Jobs jobs = app.getBean(Jobs.class);
  private final Blocker blocker = app.getBean(Blocker.class);
  private final CountingStore store = app.getBean(CountingStore.class);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whileOneBlocksOnAWaitersAnswerOtherCallsAreRenewedAndAnswered(boolean asFuture) {
    Gate leasedWork = new Gate();
    CompletableFuture<Void> leased =
        leasedWork.holding(() -> jobs.leased("long", leasedWork::pass));
    CompletableFuture<String> blocked =
        answerAWaiter(
            "blocked", id -> asFuture ? jobs.blockedAsFuture(id).join() : jobs.blocked(id));
    try {
      blocker.gate.awaitArrival();

      int renewals = store.updatesOfLeasedKey.get();
      assertThat(soon(() -> store.updatesOfLeasedKey.get() >= renewals + 2))
          .as("another call's lease is still renewed")
          .isTrue();
      assertThat(answerAWaiter("other", id -> jobs.other(id)))
          .succeedsWithin(Patience.LIMIT)
          .isEqualTo("run 1");
    } finally {
      blocker.gate.open();
      leasedWork.open();
    }
    assertThat(blocked).succeedsWithin(Patience.LIMIT).isEqualTo("run 1");
    assertThat(leased).succeedsWithin(Patience.LIMIT);
  }

  /** Makes a call, lets a duplicate wait for it, and ends it. Returns the duplicate's result. */
  private CompletableFuture<String> answerAWaiter(String name, UnaryOperator<String> call) {
    String id = name + Runs.newId();
    Gate work = Runs.gate(id);
    CompletableFuture<Void> first = work.holding(() -> assertThat(call.apply(id)).isNotNull());
    CompletableFuture<String> waiter =
        CompletableFuture.supplyAsync(() -> call.apply(id), task -> new Thread(task).start());
    assertThat(soon(() -> store.read.stream().anyMatch(key -> key.endsWith(id))))
        .as("the duplicate of '%s' waits, and looks at its key", name)
        .isTrue();
    work.open();
    return first.thenCompose(ended -> waiter);
  }

  static class Jobs {

    @Idempotent(name = "leased", key = "#id", lease = "1s")
    public void leased(String id, Runnable work) {
      work.run();
    }

    @Idempotent(name = "blocked", key = "#id", onDuplicate = OnDuplicate.REPLAY, waitFor = "2m")
    public String blocked(String id) {
      return work(id);
    }

    @Idempotent(name = "blocked", key = "#id", onDuplicate = OnDuplicate.REPLAY, waitFor = "2m")
    public CompletableFuture<String> blockedAsFuture(String id) {
      return CompletableFuture.completedFuture(work(id));
    }

    @Idempotent(name = "other", key = "#id", onDuplicate = OnDuplicate.REPLAY, waitFor = "2m")
    public String other(String id) {
      return work(id);
    }

    private static String work(String id) {
      Runs.gate(id).pass();
      return "run " + Runs.next(id);
    }
  }

  /** Blocks when a replay of the operation "blocked" ends. */
  static class Blocker implements ObservationHandler<Observation.Context> {

    final Gate gate = new Gate();

    @Override
    public boolean supportsContext(Observation.Context context) {
      return true;
    }

    @Override
    public void onStop(Observation.Context context) {
      if (context.getAllKeyValues().stream()
          .toList()
          .containsAll(
              List.of(KeyValue.of("operation", "blocked"), KeyValue.of("outcome", "replayed")))) {
        gate.pass();
      }
    }
  }

  /** Lets the test see renewals, and the reads of a duplicate that waits. */
  static class CountingStore implements IdempotencyStore {

    final AtomicInteger updatesOfLeasedKey = new AtomicInteger();
    final Set<String> read = ConcurrentHashMap.newKeySet();

    /** Its clock stands still, so that a busy machine cannot make the short lease run out. */
    private final IdempotencyStore memory =
        new InMemoryIdempotencyStore(InstantSource.fixed(Instant.EPOCH), 1024 * 1024);

    @Override
    public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
      return memory.claim(key, owner, hold);
    }

    @Override
    public CompletableFuture<Boolean> update(Change change) {
      if (change.key().endsWith("leased:long")) {
        updatesOfLeasedKey.incrementAndGet();
      }
      return memory.update(change);
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
      return memory.find(key).whenComplete((found, failure) -> read.add(key));
    }

    @Override
    public CompletableFuture<Boolean> remove(String key) {
      return memory.remove(key);
    }
  }
}
