package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call does that finds its key gone at the end. */
class GoneKeyTest extends GuardFixture {

  @Test
  void aCallerWithALeaseIsAnsweredOnlyOnceItsKeyIsBack() {
    time.advance(TTL);
    operation.lease(TTL);
    Claim claim = claim(call());
    store.real.clear();
    store.serveInTurn(time, Duration.ZERO, Duration.ofMillis(300));

    CompletableFuture<State> whenAnswered = claim.end(RETURNED).thenApply(answer -> state());
    time.advance(TIMEOUT);

    assertThat(now(whenAnswered)).isEqualTo(State.DONE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDurableOrResumableCallLeavesItAbsent(boolean resumable) throws InterruptedException {
    operation.durable(!resumable).resumable(resumable);
    Claim claim = claim(call());
    claim.learn(Fact.COMMITTED);
    store.real.clear();

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isNull();
    assertThat(lost).containsExactly(KEY);
  }

  @Test
  void aCallThatFailedStillThrowsItsOwnException() {
    IOException failure = new IOException();
    Claim claim = claim(call());
    store.real.clear();
    store.real.claim(KEY, 1, TTL).join();

    assertThatThrownBy(end(claim, Ending.threw(failure))::get).isSameAs(failure);
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  @Test
  void forgettingAnotherKeyDoesNotKeepItFromComingBack() throws InterruptedException {
    Claim claim = claim(call());
    now(guard.forget("other"));
    store.real.clear();

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
  }
}
