package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Change;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SettlerTest {

  private static final Duration TTL = Duration.ofMinutes(5);

  private final ManualTime time = new ManualTime();
  private final FaultyStore store = new FaultyStore(time);
  private final Ticker ticker = new Ticker(time);
  private final Settler settler =
      new Settler(new TimedStore(store, TTL, ticker, new GuardListener() {}), ticker);
  private final AtomicInteger refused = new AtomicInteger();

  @Test
  void aLoneCompletionWakesTheTimer() {
    assertThat(completeLater("k")).isDone();
    assertThat(store.changes).isEmpty();

    time.tick();

    assertThat(settler.isEmpty()).isTrue();
    assertThat(store.peek("k").orElseThrow().state()).isEqualTo(State.DONE);
  }

  @Test
  void aFullBatchDoesNotWaitForTheTimer() {
    assertThat(IntStream.range(1, 64)).allMatch(i -> completeLater("k" + i).isDone());
    assertThat(store.changes).isEmpty();

    assertThat(completeLater("k64")).isDone();

    assertThat(store.changes).hasSize(64);
    assertThat(store.batches).hasValue(1);
  }

  @Test
  void callersWaitOnce10000CompletionsAreUnwritten() {
    store.freeze();
    assertThat(IntStream.range(0, 10_000)).allMatch(i -> completeLater("k" + i).isDone());

    CompletableFuture<?> slowed = completeLater("one more");
    assertThat(slowed).isNotDone();

    store.thaw();
    assertThat(slowed).isDone();
  }

  @Test
  void aStoreThatIsDownIsProbedTenTimesASecond() {
    store.down = true;
    completeNow("k", new byte[0]);
    store.changes.clear();

    time.advanceMillis(1_000);

    assertThat(store.changes).hasSize(10);
  }

  @Test
  void takeBacksLeaveHalfOfThe100000RetriesToOutcomes() {
    store.down = true;
    IntStream.range(0, 60_000).forEach(i -> settler.takeBack("never got " + i, 1));
    IntStream.range(0, 50_000).forEach(i -> completeNow("k" + i, new byte[0]));
    assertThat(refused).hasValue(0);

    completeNow("one more", new byte[0]);

    assertThat(refused).hasValue(1);
  }

  @Test
  void aResultThatWasWrittenLeavesItsRoomToTheNextOutage() {
    byte[] allTheRoom = new byte[64 << 20];
    for (String key : List.of("first", "second")) {
      store.down = true;
      completeNow(key, allTheRoom);
      store.down = false;

      time.advanceMillis(100);
      assertThat(settler.isEmpty()).isTrue();
      assertThat(store.peek(key).orElseThrow().result().length).isEqualTo(allTheRoom.length);
    }
  }

  private CompletableFuture<?> completeLater(String key) {
    return settler.settle(
        claimed(key, new byte[0]),
        TTL,
        Settler.Urgency.NEXT_BATCH,
        () -> true,
        refused::incrementAndGet);
  }

  private void completeNow(String key, byte[] result) {
    GuardFixture.now(
        settler.settle(
            claimed(key, result),
            TTL,
            Settler.Urgency.AWAITED,
            () -> true,
            refused::incrementAndGet));
  }

  private Change claimed(String key, byte[] result) {
    store.real.claim(key, 1, TTL).join();
    return Change.complete(key, 1, TTL, result);
  }
}
