package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchClaimTest extends GuardFixture {
  @Test
  void aBatchIsOneClaimAndOneUpdateWhateverBecomesOfEachKey() {
    operation.lease(TTL);
    List<Admission> claims = now(admit("c", "a", "b"));

    List<CompletableFuture<Answer>> answers =
        JointWrite.of(
            () ->
                List.of(
                    ((Claim) claims.get(0)).end(RETURNED),
                    ((Claim) claims.get(1)).end(Ending.threw(new IOException())),
                    ((Claim) claims.get(2)).end(Ending.UNSEEN)));
    time.tick();

    assertThat(answers).allMatch(CompletableFuture::isDone);
    assertThat(Stream.of("c", "a", "b").map(this::state))
        .containsExactly(State.DONE, null, State.UNKNOWN);
    assertThat(storeCalls).containsExactly("claim", "update");
  }

  @Test
  void aKeyThatStandsTwiceRunsOnceOrIsRefusedTwice() {
    claim(call("running"));

    assertThat(outcomesOf(admit("new", "running", "new", "running")))
        .containsExactly(
            null,
            Outcome.REQUEST_IN_PROGRESS,
            Outcome.DUPLICATE_REQUEST,
            Outcome.REQUEST_IN_PROGRESS);
  }

  @Test
  void aWaitingBatchHoldsOnlyTheKeysBeforeTheOneThatItWaitsFor() {
    Claim other = claim(call("b"));
    operation.waitFor(Duration.ofMinutes(1));

    CompletableFuture<List<Admission>> batch = admit("c", "b", "a");

    assertThat(state("a")).isEqualTo(State.RUNNING);
    assertThat(state("c")).isNull();
    end(other, RETURNED);
    time.advance(Duration.ofSeconds(1));
    assertThat(outcomesOf(batch)).containsExactly(null, Outcome.DUPLICATE_REQUEST, null);
    assertThat(guard.running()).isEqualTo(2);
  }

  @Test
  void whenTheWaitIsOverTheBatchTakesWhatIsFree() {
    claim(call("a"));
    operation.waitFor(Duration.ofSeconds(1));

    CompletableFuture<List<Admission>> batch = admit("a", "b");
    time.advance(Duration.ofSeconds(2));

    assertThat(outcomesOf(batch)).containsExactly(Outcome.REQUEST_IN_PROGRESS, null);
  }

  @Test
  void claimsThatLandAfterTheirTimeOutAreTakenBack() {
    store.freeze();
    CompletableFuture<List<Admission>> batch = admit("a", "b", "a");
    time.advance(TIMEOUT);

    assertThat(outcomesOf(batch)).hasSize(3).containsOnly(Outcome.STORE_UNAVAILABLE);
    store.thaw();
    assertThat(state("b")).isEqualTo(State.RUNNING);
    time.advance(Duration.ofSeconds(1));
    assertThat(Stream.of("a", "b").map(this::state)).containsOnlyNulls();
  }

  @Test
  void aBatchThatProceedsWithoutTheStoreStillRunsEachKeyOnce() {
    store.down = true;
    operation.proceedOnStoreFailure(true);

    assertThat(outcomesOf(admit("a", "a"))).containsExactly(null, Outcome.DUPLICATE_REQUEST);
  }

  private CompletableFuture<List<Admission>> admit(String... keys) {
    return guard.admitAll(Stream.of(keys).map(this::call).toList());
  }

  /** Null stands for a claim. */
  private static List<Outcome> outcomesOf(CompletableFuture<List<Admission>> batch) {
    return now(batch).stream()
        .map(each -> each instanceof Answer answer ? answer.outcome() : null)
        .toList();
  }
}
