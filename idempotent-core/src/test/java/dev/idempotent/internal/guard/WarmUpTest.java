package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The first contact with the store, which a cold JVM may need several time-outs for. */
class WarmUpTest extends GuardFixture {

  private final RoutedStore routed = new RoutedStore(store);

  /** The warm-up's own time-out runs on real time, so it is one that never comes. */
  private final Guard cold = new Guard(routed, Duration.ofDays(1), List.of(recorder), time);

  @Test
  void timeOutsWhileTheClientLoadsAreTriedAgainAndGoUnreported() {
    timeOutAfterEachSecond();
    CompletableFuture<?> connected = cold.connect(KEY);
    time.advanceMillis(3_500);
    routed.route = (command, key) -> RoutedStore.OPEN;

    time.advanceMillis(1_000);

    assertThat(connected).isCompleted();
    assertThat(storeCalls).isEmpty();
  }

  @Test
  void afterFiveSecondsOneLastTryIsReported() {
    timeOutAfterEachSecond();
    CompletableFuture<?> connected = cold.connect(KEY);
    time.advanceMillis(5_999);
    assertThat(connected).isNotDone();

    time.advanceMillis(100);

    assertThat(connected).isCompletedExceptionally();
    assertThat(storeCalls).containsExactly("find TimeoutException");
  }

  @Test
  void aStoreThatIsDownDoesNotHoldUpTheStart() {
    store.down = true;

    assertThat(cold.connect(KEY)).isCompletedExceptionally();

    assertThat(store.finds).hasValue(2);
  }

  private void timeOutAfterEachSecond() {
    routed.route =
        (command, key) ->
            RoutedStore.failingAfter(time, Duration.ofSeconds(1), new TimeoutException());
  }
}
