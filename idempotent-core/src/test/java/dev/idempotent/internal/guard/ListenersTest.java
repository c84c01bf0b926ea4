package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ListenersTest extends GuardFixture {

  @Test
  void aListenerThatFailsChangesNothing() throws Throwable {
    GuardListener failsToStart =
        new GuardListener.OfEveryCall() {
          @Override
          public Consumer<Outcome> started(Call call) {
            throw new IllegalStateException("expected by the test");
          }
        };
    GuardListener failsLater =
        new GuardListener.OfEveryCall() {
          @Override
          public Consumer<Outcome> started(Call call) {
            return outcome -> {
              throw new AssertionError("expected by the test");
            };
          }

          @Override
          public void storeCalled(String command, long nanos, Throwable failure) {
            throw new AssertionError("expected by the test");
          }
        };
    List<GuardListener> all = List.of(failsToStart, failsLater, new GuardListener() {}, recorder);
    Guard watched = new Guard(store, TIMEOUT, all, time);

    assertThat(end((Claim) now(watched.admit(call())), RETURNED).get()).isEqualTo("result");

    assertThat(watched.drain(Duration.ZERO)).isTrue();
    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
    assertThat(storeCalls).containsExactly("claim", "update");
  }

  @Test
  void theyHearHowLongTheStoreTook() {
    time.advanceMillis(7);
    store.freeze();
    CompletableFuture<Admission> admission = guard.admit(call());
    time.advanceMillis(130);

    store.thaw();
    time.tick();

    assertThat(now(admission)).isInstanceOf(Claim.class);
    assertThat(storeTimes).containsExactly(Duration.ofMillis(130));
  }

  @Test
  void theyHearOfAnOutcomeWhenTheCallerTakesItsAnswer() throws Throwable {
    Answer answer = run(call());
    time.advance(TTL);
    assertThat(outcomes).isEmpty();

    answer.get();

    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
  }

  @Test
  void aDiscardedAnswerIsReportedLaterAndOnceAndIsNeverWorded() {
    claim(call());
    List<ErrorCode> worded = new ArrayList<>();
    Wording wording =
        code -> {
          worded.add(code);
          return "";
        };

    run(new Call(operation.build(), KEY, wording)).discard();

    assertThat(outcomes).isEmpty();
    time.advanceMillis(1_000);
    assertThat(outcomes).containsExactly(Outcome.REQUEST_IN_PROGRESS);
    assertThat(worded).isEmpty();
  }

  @Test
  void drainingWaitsUntilTheyHaveHeardEverything() throws InterruptedException {
    time.asideIsStuck = true;
    time.schedule(() -> time.asideIsStuck = false, TIMEOUT.dividedBy(2));
    run(call()).discard();

    assertThat(guard.drain(Duration.ZERO)).isTrue();

    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
    assertThat(storeCalls).containsExactly("claim", "update");
  }

  @Test
  void drainingGivesUpOnOneThatIsStuckAfterTheStoresTimeOut() throws InterruptedException {
    time.asideIsStuck = true;
    run(call(), Ending.NEVER_STARTED).discard();

    assertThat(guard.drain(TTL)).isFalse();

    assertThat(time.elapsed()).isEqualTo(TIMEOUT);
  }

  @Test
  void behindOneThatIsStuckNewsIsDroppedPast100000ButLostClaimsAreStillKept() {
    Listeners listeners = new Listeners(List.of(recorder), new Ticker(time), time);
    time.asideIsStuck = true;
    for (int i = 0; i < 100_001; i++) {
      listeners.later(() -> outcomes.add(Outcome.COMPLETED));
    }
    listeners.claimLost(call());
    time.tick();

    time.asideIsStuck = false;
    time.tick();

    assertThat(outcomes.size()).isEqualTo(100_000);
    assertThat(lost).containsExactly(KEY);
    assertThat(listeners.isIdle()).isTrue();
  }
}
