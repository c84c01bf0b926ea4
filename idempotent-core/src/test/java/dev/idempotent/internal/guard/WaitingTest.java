package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingTest extends GuardFixture {

  /** Long enough for the next poll to be sent and read. */
  private static final Duration POLL = Duration.ofMillis(60);

  private final Claim first = claim(call());

  @Test
  void aWaiterIsAnsweredByTheFirstCallsOutcome() {
    List<CompletableFuture<Admission>> waiters = waiters(3);
    time.advance(POLL);
    assertThat(store.finds).hasValueGreaterThan(1);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);

    end(first, RETURNED);
    time.advance(POLL);

    waiters.forEach(waiter -> assertRefused("duplicate_request", now(waiter)));
  }

  @Test
  void aWaiterOnAnOtherwiseIdleInstanceIsAnsweredToo() {
    operation.waitFor(TTL);
    CompletableFuture<Admission> waiter = new Guard(store, TIMEOUT, List.of(), time).admit(call());

    end(first, RETURNED);
    time.advance(POLL.multipliedBy(2));

    assertRefused("duplicate_request", now(waiter));
  }

  @Test
  void whenTheFirstCallFailsTheLongestWaiterAloneRuns() {
    List<CompletableFuture<Admission>> waiters = waiters(1_000);

    end(first, Ending.NEVER_STARTED);
    time.advance(POLL);

    assertThat(now(waiters.get(0))).isInstanceOf(Claim.class);
    time.advance(POLL.multipliedBy(2));
    assertThat(waiters.subList(1, 1_000)).noneMatch(CompletableFuture::isDone);
    assertThat(store.claims).hasValue(1_002);
    assertThat(store.finds).hasValueBetween(4, 5);
  }

  @Test
  void eachFailurePassesTheKeyToTheNextInLineAndThenPollingEnds() {
    List<CompletableFuture<Admission>> waiters = waiters(3);

    Claim holder = first;
    for (CompletableFuture<Admission> next : waiters) {
      end(holder, Ending.NEVER_STARTED);
      time.advance(POLL);
      holder = (Claim) now(next);
    }

    int polls = store.finds.get();
    time.advanceMillis(1_000);
    assertThat(store.finds).hasValue(polls);
  }

  @Test
  void aLinePollsEvery40Milliseconds() {
    List<CompletableFuture<Admission>> waiters = waiters(10);

    time.advanceMillis(1_000);

    assertThat(store.finds).hasValue(25);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void whenTimeIsUpTheWaiterIsRefusedEvenIfTheStoreHasGoneDown() {
    operation.waitFor(Duration.ofMillis(200)).proceedOnStoreFailure(true);
    CompletableFuture<Admission> waiter = guard.admit(call());
    store.down = true;
    time.advanceMillis(199);
    assertThat(waiter).isNotDone();

    time.advanceMillis(1);

    assertRefused("request_in_progress", now(waiter));
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  private List<CompletableFuture<Admission>> waiters(int count) {
    operation.waitFor(TTL);
    return Stream.generate(() -> guard.admit(call())).limit(count).toList();
  }
}
