package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingTest extends GuardFixture {

  private final Claim first = claim(call());

  @Test
  void aWaiterIsAnsweredByTheFirstCallsOutcome() {
    List<CompletableFuture<Admission>> waiters = waiters(3);
    await().until(() -> store.finds.get() > 1);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);

    first.returned("result").join();

    waiters.forEach(
        waiter ->
            assertRefused("duplicate_request", waiter.orTimeout(10, TimeUnit.SECONDS).join()));
  }

  @Test
  void aWaiterOnAnOtherwiseIdleInstanceIsAnsweredToo() {
    operation.waitFor(TTL);
    try (Guard other = new Guard(store, TTL, List.of())) {
      CompletableFuture<Admission> waiter = other.admit(call());

      first.returned("result").join();

      assertRefused("duplicate_request", waiter.orTimeout(10, TimeUnit.SECONDS).join());
    }
  }

  @Test
  void whenTheFirstCallFailsTheLongestWaiterAloneRuns() {
    List<CompletableFuture<Admission>> waiters = waiters(1_000);

    first.release().join();

    assertThat(waiters.get(0)).succeedsWithin(Duration.ofSeconds(10)).isInstanceOf(Claim.class);
    int polls = store.finds.get();
    await().until(() -> store.finds.get() > polls + 1);
    assertThat(waiters.subList(1, 1_000)).noneMatch(CompletableFuture::isDone);
    assertThat(store.claims).hasValue(1_002);
    assertThat(store.finds).hasValueLessThan(500);
  }

  @Test
  void eachFailurePassesTheKeyToTheNextInLineAndThenPollingEnds() {
    List<CompletableFuture<Admission>> waiters = waiters(3);

    Claim holder = first;
    for (CompletableFuture<Admission> next : waiters) {
      holder.release().join();
      holder = (Claim) next.orTimeout(10, TimeUnit.SECONDS).join();
    }

    int polls = store.finds.get();
    await().during(Duration.ofMillis(300)).until(() -> store.finds.get() == polls);
  }

  @Test
  void aLinePollsAtMostEvery40Milliseconds() {
    long start = System.nanoTime();
    assertThat(waiters(10)).noneMatch(CompletableFuture::isDone);

    await().until(() -> store.finds.get() > 10);

    int polls = store.finds.get();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThan(Duration.ofMillis(40).multipliedBy(polls - 1));
  }

  @Test
  void whenTimeIsUpTheWaiterIsRefusedEvenIfTheStoreHasGoneDown() {
    operation.waitFor(Duration.ofMillis(200)).proceedOnStoreFailure(true);
    CompletableFuture<Admission> waiter = guard.admit(call());
    store.down = true;

    assertRefused("request_in_progress", waiter.orTimeout(10, TimeUnit.SECONDS).join());
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  private List<CompletableFuture<Admission>> waiters(int count) {
    operation.waitFor(TTL);
    return Stream.generate(() -> guard.admit(call())).limit(count).toList();
  }
}
