package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Change;
import dev.idempotent.store.State;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A claim that failed for its call must not block the key, should it have reached the store. */
class StrayClaimTest extends GuardFixture {

  private final RoutedStore routed = new RoutedStore(store);
  private final Guard remote = new Guard(routed, TIMEOUT, List.of(), time);
  private final CompletableFuture<Void> arrival = new CompletableFuture<>();

  @Test
  void aClaimThatFailsOnTheWayIsTakenBackInCaseItHasLanded() {
    routed.route = (command, key) -> failedFuture(new IOException());
    assertRefused("store_unavailable", now(remote.admit(call())));
    routed.route = (command, key) -> RoutedStore.OPEN;

    time.advanceMillis(200);

    assertThat(store.changes)
        .singleElement()
        .returns(KEY, Change::key)
        .returns(null, Change::state);
  }

  @Test
  void aClaimThatTheClientNeverSentIsNotTakenBack() {
    routed.route = (command, key) -> failedFuture(new NotSentException("too busy"));
    assertRefused("store_unavailable", now(remote.admit(call())));
    routed.route = (command, key) -> RoutedStore.OPEN;

    time.advance(TTL);

    assertThat(store.changes).isEmpty();
  }

  @Test
  void aClaimThatLandsLongAfterTheInstanceHasGoneIdleIsTakenBack() {
    holdUpClaims();
    CompletableFuture<Admission> admission = remote.admit(call());
    time.advance(TTL);
    assertRefused("store_unavailable", now(admission));

    arrival.complete(null);

    assertThat(state()).isEqualTo(State.RUNNING);
    time.tick();
    assertThat(state()).isNull();
  }

  @Test
  void aRestoringClaimThatLandsLateGetsItsCallsOutcome() {
    giveUpRestoringTheKey();

    arrival.complete(null);

    assertThat(state()).isEqualTo(State.RUNNING);
    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void aRestoringClaimThatFailsLateDoesNotBringTheKeyBack() {
    giveUpRestoringTheKey();

    arrival.completeExceptionally(new IOException());

    time.advanceMillis(1_000);
    assertThat(state()).isNull();
  }

  /** The key is lost, and another call comes and goes while the claim to restore it is held up. */
  private void giveUpRestoringTheKey() {
    Claim claim = (Claim) now(remote.admit(call()));
    store.real.clear();
    holdUpClaims();
    end(claim, RETURNED);
    time.tick();
    routed.route = (command, key) -> RoutedStore.OPEN;
    store.real.claim(KEY, 1, TTL).join();
    time.advanceMillis(10_000);
    store.real.clear();
  }

  private void holdUpClaims() {
    routed.route = (command, key) -> command.equals("claim") ? arrival : RoutedStore.OPEN;
  }
}
