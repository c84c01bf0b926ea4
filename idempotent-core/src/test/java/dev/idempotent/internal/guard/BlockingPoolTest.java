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

  @Test
  void whatHasQueuedTooLongIsNeverStarted() {
    try (BlockingPool pool = new BlockingPool("pool", 1, Duration.ofSeconds(1))) {
      CompletableFuture<Void> released = new CompletableFuture<>();
      CompletableFuture<Void> first = pool.submit(released::join);
      CompletableFuture<Boolean> stale = pool.submit(() -> true);
      await().during(Duration.ofMillis(1_100)).until(() -> !first.isDone());

      released.complete(null);

      assertThatThrownBy(stale::join).hasCauseInstanceOf(RejectedExecutionException.class);
      assertThat(pool.submit(Thread::currentThread).join())
          .returns("pool", Thread::getName)
          .returns(true, Thread::isDaemon);
    }
  }

  @Test
  void urgentWorkOvertakesNewWorkWhichIsRefusedAtOnceBehindALongQueue() {
    try (BlockingPool pool = new BlockingPool("pool", 1, Duration.ofSeconds(2))) {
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
