package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockingPoolBoundTest {

  @Test
  void newWorkAndThatOfRunningCallsEachGet100000Places() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    try (BlockingPool pool = new BlockingPool("pool", 1, Duration.ofDays(1))) {
      CompletableFuture<Void> blocker =
          pool.submitUrgent(
              () -> {
                started.complete(null);
                return released.join();
              });
      CompletableFuture.anyOf(started, blocker).join();

      assertThat(IntStream.range(0, 100_000).filter(i -> pool.submit(() -> i).isDone())).isEmpty();
      assertNotSent(pool.submit(() -> "one more"));
      assertThat(IntStream.range(0, 100_000).filter(i -> pool.submitUrgent(() -> i).isDone()))
          .isEmpty();
      assertNotSent(pool.submitUrgent(() -> "one more"));
    } finally {
      released.complete(null);
    }
  }

  private static void assertNotSent(CompletableFuture<?> work) {
    assertThatThrownBy(() -> GuardFixture.now(work)).hasCauseInstanceOf(NotSentException.class);
  }
}
