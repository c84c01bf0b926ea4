package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class BlockingPoolTest {
  /** Long enough for work to start although the machine pauses for two seconds. */
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  @Test
  void whatHasQueuedTooLongIsNeverStarted() {
    try (BlockingPool pool = new BlockingPool("pool", 1, TIMEOUT)) {
      CompletableFuture<Void> released = new CompletableFuture<>();
      CompletableFuture<Void> first = pool.submit(released::join);
      CompletableFuture<Boolean> stale = pool.submit(() -> true);
      await().during(TIMEOUT).until(() -> !first.isDone());

      released.complete(null);

      assertThatThrownBy(stale::join).hasCauseInstanceOf(RejectedExecutionException.class);
      assertThat(pool.submit(Thread::currentThread).join())
          .returns("pool", Thread::getName)
          .returns(true, Thread::isDaemon);
    }
  }

  @Test
  void urgentWorkOvertakesNewWorkWhichIsRefusedAtOnceBehindALongQueue() {
    try (BlockingPool pool = new BlockingPool("pool", 1, TIMEOUT)) {
      Queue<String> order = new ConcurrentLinkedQueue<>();
      CompletableFuture<Void> released = new CompletableFuture<>();
      CompletableFuture<Void> first = pool.submitUrgent(released::join);
      CompletableFuture<?> claim =
          pool.submit(() -> true).whenComplete((ran, refused) -> order.add("claim"));
      await().until(() -> pool.submit(() -> true).isCompletedExceptionally());
      CompletableFuture<Boolean> renewal = pool.submitUrgent(() -> order.add("renewal"));

      released.complete(null);

      await().until(() -> first.isDone() && claim.isDone() && renewal.isDone());
      assertThat(order).containsExactly("renewal", "claim");
    }
  }

  @Test
  void aClosedPoolFailsItsFutures() {
    BlockingPool pool = new BlockingPool("pool", 1, Duration.ofSeconds(1));
    pool.close();

    assertThat(pool.submit(() -> true)).isCompletedExceptionally();
  }
}
