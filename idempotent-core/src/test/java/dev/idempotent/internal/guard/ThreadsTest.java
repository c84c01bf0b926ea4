package dev.idempotent.internal.guard;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.store.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What only real threads can show. The store's clock stands still, so no key expires. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadsTest {

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final FaultyStore store = new FaultyStore(() -> Instant.EPOCH);
  private final Operation.Builder operation = Operation.builder("op", Duration.ofMinutes(5));
  private final ExecutorService others = Executors.newCachedThreadPool();
  private final CountDownLatch blocked = new CountDownLatch(1);
  private final CompletableFuture<Void> unblocked = new CompletableFuture<>();
  private final Time time = Time.system();

  @AfterEach
  void stopTheThreads() {
    unblocked.complete(null);
    time.close();
    others.shutdown();
  }

  @Test
  void aListenerThatBlocksOnNewsHoldsUpNeitherRenewalsNorCalls() throws Throwable {
    Guard guard =
        guard(
            new GuardListener() {
              @Override
              public void storeCalled(String command, long nanos, Throwable failure) {
                block();
              }
            });
    operation.lease(Duration.ofSeconds(1));
    Claim running = claim(guard, "running");
    assertThat(blocked.await(20, SECONDS)).isTrue();

    assertThatCallsAndRenewalsGoOn(guard);

    assertThat(running.end(Ending.returned("result")).join().get()).isEqualTo("result");
    unblocked.complete(null);
    assertThat(guard.drain(Duration.ZERO)).isTrue();
  }

  @Test
  void aListenerThatBlocksOnAnOutcomeHoldsUpOnlyThatCall() throws Throwable {
    Guard guard =
        guard(
            new GuardListener.OfEveryCall() {
              @Override
              public Consumer<Outcome> started(Call call) {
                return outcome -> {
                  if (outcome == Outcome.REQUEST_IN_PROGRESS) {
                    block();
                  }
                };
              }
            });
    operation.lease(Duration.ofSeconds(1));
    claim(guard, "running");
    // The timer answers a waiter whose time is up.
    Call waiter = new Call(operation.waitFor(Duration.ofMillis(50)).build(), "running", code -> "");
    CompletableFuture<?> refused = guard.admit(waiter).thenAcceptAsync(ThreadsTest::take, others);
    assertThat(blocked.await(20, SECONDS)).isTrue();

    assertThatCallsAndRenewalsGoOn(guard);

    assertThat(refused).isNotDone();
    unblocked.complete(null);
    assertThat(refused).succeedsWithin(PATIENCE);
  }

  @Test
  void newsFromTheTimersThreadOrAStoresIsToldOnTheListenersOwn() throws Exception {
    Set<String> heard = ConcurrentHashMap.newKeySet();
    Consumer<Object> hear = news -> heard.add(news + " on " + Thread.currentThread().getName());
    Guard guard =
        guard(
            new GuardListener.OfEveryCall() {
              @Override
              public Consumer<Outcome> started(Call call) {
                return hear::accept;
              }

              @Override
              public void claimLost(Call call) {
                hear.accept("lost");
              }

              @Override
              public void storeCalled(String command, long nanos, Throwable failure) {
                hear.accept(command);
              }
            });

    // The timer writes this completion, and finds the claim lost.
    Claim lost = claim(guard, "lost");
    store.real.clear();
    lost.end(Ending.returned(null)).join().discard();
    assertThat(guard.drain(Duration.ZERO)).isTrue();
    // The store's thread answers this release.
    Claim released = claim(guard, "released");
    store.freeze();
    CompletableFuture<?> discarded = released.end(Ending.NEVER_STARTED).thenAccept(Answer::discard);
    others.submit(store::thaw).get();
    discarded.join();

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(heard)
        .containsExactlyInAnyOrder(
            "claim on idempotent-listeners",
            "update on idempotent-listeners",
            "lost on idempotent-listeners",
            "COMPLETED on idempotent-listeners",
            "RELEASED on idempotent-listeners");
  }

  @Test
  void ofCallersThatRaceForTheSameKeysOneRunsEach() throws Exception {
    Guard guard = guard(new GuardListener() {});
    AtomicInteger runs = new AtomicInteger();
    Callable<Void> racer =
        () -> {
          for (int i = 0; i < 500; i++) {
            if (guard.admit(call("k" + i)).join() instanceof Claim claim) {
              runs.incrementAndGet();
              claim.end(Ending.returned(null)).join().discard();
            }
          }
          return null;
        };

    for (Future<Void> raced : others.invokeAll(Stream.generate(() -> racer).limit(8).toList())) {
      raced.get();
    }

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(runs).hasValue(500);
    assertThat(store.changes).filteredOn(change -> change.state() == State.DONE).hasSize(500);
  }

  @Test
  void theGuardsTwoThreadsAreDaemonsThatEndWhenItCloses() {
    CompletableFuture<Thread> timer = new CompletableFuture<>();
    CompletableFuture<Thread> aside = new CompletableFuture<>();
    time.schedule(() -> timer.complete(Thread.currentThread()), Duration.ZERO);
    time.runAside(() -> aside.complete(Thread.currentThread()));
    time.schedule(() -> {}, Duration.ofHours(1));
    List<Thread> threads = List.of(timer.join(), aside.join());
    assertThat(threads).doesNotHaveDuplicates().allMatch(Thread::isDaemon);

    guard(new GuardListener() {}).close();

    await().atMost(PATIENCE).until(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  private void assertThatCallsAndRenewalsGoOn(Guard guard) throws Throwable {
    assertThat(claim(guard, "other").end(Ending.returned("result")).join().get())
        .isEqualTo("result");
    store.changes.clear();
    await()
        .atMost(PATIENCE)
        .until(() -> store.changes.stream().anyMatch(change -> change.state() == State.RUNNING));
  }

  private static void take(Admission refusal) {
    GuardFixture.assertRefused("request_in_progress", refusal);
  }

  private void block() {
    blocked.countDown();
    unblocked.join();
  }

  private Guard guard(GuardListener listener) {
    return new Guard(store, PATIENCE, List.of(listener), time);
  }

  private Claim claim(Guard guard, String key) {
    return (Claim) guard.admit(call(key)).join();
  }

  private Call call(String key) {
    return new Call(operation.build(), key, ErrorCode::code);
  }
}
