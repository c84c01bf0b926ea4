package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class FollowUpTest {

  private static final Duration TIMEOUT = Duration.ofDays(1);
  private static final Entry KNOWN = new Entry(State.RUNNING, 1, Duration.ZERO, Receipt.NONE);

  private final CompletableFuture<Optional<Entry>> second = new CompletableFuture<>();

  @Test
  void theSecondCommandIsWaitedFor() {
    Entry done = Claim.done(Receipt.NONE);
    CompletableFuture<Optional<Entry>> answer =
        FollowUp.orElse(second, KNOWN, System.nanoTime(), TIMEOUT);

    second.complete(Optional.of(done));

    assertThat(answer).isCompletedWithValue(Optional.of(done));
  }

  @Test
  void aDuplicateStaysOneIfTheSecondCommandFails() {
    second.completeExceptionally(new IOException());

    assertThat(FollowUp.orElse(second, KNOWN, System.nanoTime(), TIMEOUT))
        .isCompletedWithValue(Optional.of(KNOWN));
  }

  @Test
  void aDuplicateStaysOneIfTheFirstCommandHasUsedUpTheTime() throws Exception {
    long since = System.nanoTime() - TIMEOUT.toNanos();

    assertThat(FollowUp.orElse(second, KNOWN, since, TIMEOUT).get(1, TimeUnit.MINUTES))
        .contains(KNOWN);
  }
}
