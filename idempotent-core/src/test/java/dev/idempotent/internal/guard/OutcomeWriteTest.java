package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Outcomes that are written together, or that the store does not take at first. */
class OutcomeWriteTest extends GuardFixture {

  @Test
  void inAJointWriteOnlyTheCallersWhoWouldWaitAloneWait() {
    Claim plain = claim(call());
    operation.lease(TTL);
    Claim leased = claim(call("leased"));
    store.freeze();

    List<CompletableFuture<Answer>> answers =
        JointWrite.of(() -> List.of(plain.end(RETURNED), leased.end(RETURNED)));

    assertThat(answers.get(0)).isDone();
    assertThat(answers.get(1)).isNotDone();
    store.thaw();
    assertThat(answers.get(1)).isCompleted();
  }

  @Test
  void aBatchAtWhichTheStoreThrowsIsWrittenLater() {
    run(call());
    store.throwing = true;
    time.tick();
    store.throwing = false;

    time.advanceMillis(200);

    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void anOutcomeIsTriedAgainHoweverLongTheInstanceHasBeenUp() {
    time.advance(Duration.ofDays(1));
    run(call());
    store.down = true;
    time.advanceMillis(1_000);
    store.down = false;

    time.advanceMillis(200);

    assertThat(state()).isEqualTo(State.DONE);
    assertThat(lost).isEmpty();
  }
}
