package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.store.Entry;
import dev.idempotent.store.InMemoryIdempotencyStore;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a claim does with the word of a record that outlasts the store. */
class LastingRecordTest extends GuardFixture {

  private static final byte[] NONE = {};

  @ParameterizedTest
  @CsvSource({
    "DONE, duplicate_request, DONE",
    "UNKNOWN, outcome_unknown, UNKNOWN",
    "RUNNING, request_in_progress,"
  })
  void anEarlierRecordAnswersTheCallAndIsCopiedToTheStore(
      State recorded, String code, State stored) {
    operation.durable(true);
    for (Ending ending : List.of(Ending.returned(null), Ending.threw(new IOException()))) {
      store.real.clear();
      Claim claim = claim(call());
      assertThat(claim.isDuplicate()).isFalse();

      claim.found(new Entry(recorded, 7, Duration.ZERO, NONE));

      assertThat(claim.isDuplicate()).isTrue();
      assertRefused(code, end(claim, ending));
      assertThat(state()).isEqualTo(stored);
    }
  }

  @Test
  void workThatIsUndoneReleasesItsKeyAndStillGivesItsResult() throws Throwable {
    Claim claim = claim(call());
    claim.learn(Fact.ROLLED_BACK);

    assertThat(end(claim, RETURNED).get()).isEqualTo("result");
    assertThat(state()).isNull();
  }

  @Test
  void whatHasCommittedCompletesItsKeyWhateverIsThrownAfterIt() {
    IOException late = new IOException();
    Claim claim = claim(call());
    claim.learn(Fact.COMMITTED);

    assertThatThrownBy(end(claim, Ending.threw(late))::get).isSameAs(late);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aCommitThatGotNoAnswerKeepsTheKeyWhateverIsThrown() {
    Claim claim = claim(call());
    assertThat(claim.fateAfter(new IOException())).isEqualTo(Fate.FREE);

    claim.learn(Fact.COMMIT_LOST);

    assertThat(end(claim, Ending.threw(new IOException())).outcome()).isEqualTo(Outcome.ABANDONED);
    assertThat(state()).isEqualTo(State.UNKNOWN);
  }

  @Test
  void onlyACompletionIsCopiedAndItWaitsForTheCopyButSurvivesItsFailure() throws Throwable {
    CompletableFuture<Void> copy = new CompletableFuture<>();
    Claim failing = claim(call());
    failing.copyReceiptTo(receipt -> copy);
    assertThat(failing.end(Ending.threw(new IOException()))).isDone();

    Claim claim = claim(call());
    claim.copyReceiptTo(receipt -> copy);
    CompletableFuture<Answer> answer = claim.end(RETURNED);
    assertThat(answer).isNotDone();
    copy.completeExceptionally(new IOException());

    assertThat(now(answer).get()).isEqualTo("result");
  }

  @Test
  void lookingUpAndForgettingCoverTheLedger() {
    InMemoryIdempotencyStore rows = new InMemoryIdempotencyStore();
    guard.backWith(
        new Ledger() {
          @Override
          public CompletableFuture<Optional<Entry>> find(String key) {
            return rows.find(key);
          }

          @Override
          public CompletableFuture<Boolean> remove(String key) {
            return rows.remove(key);
          }

          @Override
          public CompletableFuture<Listing> list(
              Listing.Kind kind, String prefix, @Nullable String cursor) {
            throw new UnsupportedOperationException();
          }

          @Override
          public CompletableFuture<Boolean> markDone(String key) {
            throw new UnsupportedOperationException();
          }

          @Override
          public CompletableFuture<Boolean> erase(String key) {
            throw new UnsupportedOperationException();
          }
        });
    rows.claim(KEY, 7, TTL).join();
    assertThat(now(guard.find(KEY)).orElseThrow().owner()).isEqualTo(7);
    assertThat(now(guard.store().claim(KEY, 8, TTL))).isEmpty();
    assertThat(now(guard.find(KEY)).orElseThrow().owner()).isEqualTo(8);
    store.real.clear();

    assertThat(now(guard.forget(KEY))).isTrue();

    assertThat(now(guard.find(KEY))).isEmpty();
    assertThat(now(guard.forget(KEY))).isFalse();
  }
}
