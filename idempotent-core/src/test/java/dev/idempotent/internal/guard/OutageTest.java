package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When an outage of the store begins, and how its end is noticed. */
class OutageTest extends GuardFixture {

  private final RoutedStore routed = new RoutedStore(store);
  private TimedStore timed = new TimedStore(routed, TIMEOUT, new Ticker(time), recorder);

  @ParameterizedTest
  @CsvSource({"2000, 99, false", "2000, 100, true", "160, 79, false", "160, 80, true"})
  void aFailureIsSlowFrom100MillisecondsOrHalfOfAShortTimeOut(
      long timeout, long millis, boolean refused) {
    timed = new TimedStore(routed, Duration.ofMillis(timeout), new Ticker(time), recorder);

    failThrice(KEY, millis, new IOException());

    assertThat(timed.find(KEY).isCompletedExceptionally()).isEqualTo(refused);
  }

  @Test
  void aFullStoreStillAnswersForKnownKeysHoweverSlowlyItRefusesNewOnes() {
    store.real.claim("known", 1, TTL).join();
    failThrice(KEY, 1_000, new StoreFullException(new IOException()));
    routed.route = (command, key) -> RoutedStore.OPEN;

    assertThat(now(timed.claim("known", 2, TTL))).isPresent();
  }

  @Test
  void listenersHearOfACommandThatWasRefusedUnsent() {
    failThrice(KEY, 100, new IOException());

    assertThat(timed.remove(KEY)).isCompletedExceptionally();

    time.tick();
    assertThat(storeCalls).endsWith("remove NotSentException");
  }

  @Test
  void aFailingStoreIsProbedEvery200MillisecondsUntilItAnswersAlthoughNoCallComes() {
    store.down = true;
    assertThat(timed.claim(KEY, 1, TTL)).isCompletedExceptionally();
    time.tick();
    assertThat(store.finds).hasValue(1);
    time.advanceMillis(2_000);
    assertThat(store.finds).hasValue(11);

    store.down = false;
    time.advance(TTL);

    assertThat(store.finds).hasValue(12);
  }

  @Test
  void onlyAProbeThatIsAnsweredWithinTheTimeOutEndsAnOutage() {
    failThrice(KEY, 100, new IOException());
    routed.route = (command, key) -> RoutedStore.OPEN;
    store.serveInTurn(time, Duration.ZERO, TIMEOUT);
    time.advanceMillis(10_000);
    assertThat(timed.isAvailable()).isFalse();

    store.serveInTurn(time, Duration.ZERO, Duration.ofSeconds(1));
    time.advanceMillis(1_200);

    assertThat(timed.isAvailable()).isTrue();
  }

  @Test
  void oneDeadShardDoesNotCloseTheWholeStore() {
    failThrice("{dead}:k", 100, new IOException());
    routed.route =
        (command, key) -> key.contains("{dead}") ? new CompletableFuture<>() : RoutedStore.OPEN;

    time.advanceMillis(400);

    assertThat(now(timed.claim("{alive}:k", 1, TTL))).isEmpty();
  }

  @Test
  void aStoreWhoseAclDemandsTheBracesIsSeenToReturn() {
    failThrice("{app}:k", 100, new IOException());
    time.advanceMillis(1_000);
    routed.route =
        (command, key) ->
            key.startsWith("{app}:") ? RoutedStore.OPEN : failedFuture(new IOException("NOPERM"));

    time.advanceMillis(400);

    assertThat(now(timed.claim("{app}:k", 1, TTL))).isEmpty();
  }

  /** The store goes on failing like this until the test gives it another route. */
  private void failThrice(String key, long millis, Throwable failure) {
    routed.route =
        (command, any) -> RoutedStore.failingAfter(time, Duration.ofMillis(millis), failure);
    for (int i = 0; i < 3; i++) {
      CompletableFuture<?> claim = timed.claim(key, 1, TTL);
      time.advanceMillis(millis);
      assertThat(claim).isCompletedExceptionally();
    }
  }
}
