package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How much the store may leave unanswered, and for how long, before new calls are refused. */
class OverloadTest extends GuardFixture {

  @Test
  void aBurstIsNoOverloadUntilItHasWaitedAQuarterOfTheTimeOut() {
    time.advance(TTL);
    leaveUnanswered(129);

    time.advance(TIMEOUT.dividedBy(4));
    assertThat(guard.isStoreAvailable()).isTrue();
    time.tick();

    assertThat(assertRefused("store_unavailable", run(call())))
        .hasCauseInstanceOf(NotSentException.class);
    assertThat(store.claims).hasValue(129);
  }

  @Test
  void upTo128CommandsMayWaitHoweverSlowTheStoreIs() {
    leaveUnanswered(128);

    time.advanceMillis(1_900);

    assertThat(guard.isStoreAvailable()).isTrue();
  }

  @Test
  void commandsThatFailedInAnEarlierOutageAreNoLoad() {
    store.down = true;
    assertThat(IntStream.range(0, 1_000)).allMatch(i -> guard.find(KEY).isCompletedExceptionally());
    store.down = false;
    time.advance(TTL);
    leaveUnanswered(1);

    time.advanceMillis(1_900);

    assertThat(guard.isStoreAvailable()).isTrue();
  }

  private void leaveUnanswered(int claims) {
    store.freeze();
    assertThat(IntStream.range(0, claims)).noneMatch(i -> guard.admit(call("k" + i)).isDone());
  }
}
