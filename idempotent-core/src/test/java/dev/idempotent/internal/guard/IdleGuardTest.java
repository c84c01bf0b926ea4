package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A guard that has nothing to do costs nothing: its timer sleeps. */
class IdleGuardTest extends GuardFixture {

  @Test
  void theTimerSleepsOnceACallAndItsWaiterAreAnswered() {
    operation.waitFor(TTL);
    Claim first = claim(call());
    CompletableFuture<Admission> waiter = guard.admit(call());
    time.advanceMillis(100);

    end(first, RETURNED);
    time.advanceMillis(200);

    assertRefused("duplicate_request", now(waiter));
    assertThat(time.isIdle()).isTrue();
  }

  @Test
  void theTimerSleepsOnceTheStoreIsBackAndALostKeyIsRestored() {
    Claim claim = claim(call());
    store.down = true;
    end(claim, RETURNED);
    time.advanceMillis(1_000);
    store.real.clear();

    store.down = false;
    time.advanceMillis(1_000);

    assertThat(state()).isEqualTo(State.DONE);
    assertThat(time.isIdle()).isTrue();
  }
}
