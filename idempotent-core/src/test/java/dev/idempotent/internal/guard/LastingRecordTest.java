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
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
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
    for (Function<Claim, CompletableFuture<Answer>> ending :
        List.<Function<Claim, CompletableFuture<Answer>>>of(
            claim -> claim.returned(null), claim -> claim.threw(new IOException()))) {
      store.real.clear();
      Claim claim = claim(call());
      assertThat(claim.isDuplicate()).isFalse();

      claim.found(new Entry(recorded, 7, Duration.ZERO, NONE));

      assertThat(claim.isDuplicate()).isTrue();
      assertRefused(code, ending.apply(claim).join());
      assertThat(state()).isEqualTo(stored);
    }
  }

  @Test
  void workThatIsUndoneReleasesItsKeyAndStillGivesItsResult() throws Throwable {
    Claim claim = claim(call());
    claim.undone(true);

    assertThat(claim.returned("result").join().get()).isEqualTo("result");
    assertThat(state()).isNull();
  }

  @Test
  void whatHasCommittedCompletesItsKeyWhateverIsThrownAfterIt() {
    IOException late = new IOException();
    Claim claim = claim(call());
    claim.committed();

    assertThatThrownBy(claim.threw(late).join()::get).isSameAs(late);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aCallCanWidenKeepOn() {
    Claim claim = claim(call());
    claim.keepOn(TimeoutException.class::isInstance);

    assertThat(claim.leavesOutcomeUnknown(new IOException())).isFalse();
    assertThat(claim.threw(new IOException(new TimeoutException())).join().outcome())
        .isEqualTo(Outcome.ABANDONED);
  }

  @Test
  void onlyACompletionIsCopiedAndItWaitsForTheCopyButSurvivesItsFailure() throws Throwable {
    CompletableFuture<Void> copy = new CompletableFuture<>();
    Claim failing = claim(call());
    failing.copyReceiptTo(receipt -> copy);
    assertThat(failing.threw(new IOException())).isDone();

    Claim claim = claim(call());
    claim.copyReceiptTo(receipt -> copy);
    CompletableFuture<Answer> answer = claim.returned("result");
    assertThat(answer).isNotDone();
    copy.completeExceptionally(new IOException());

    assertThat(answer.join().get()).isEqualTo("result");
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
        });
    rows.claim(KEY, 7, TTL).join();
    assertThat(guard.find(KEY).join().orElseThrow().owner()).isEqualTo(7);
    assertThat(guard.store().claim(KEY, 8, TTL).join()).isEmpty();
    assertThat(guard.find(KEY).join().orElseThrow().owner()).isEqualTo(8);
    store.real.clear();

    assertThat(guard.forget(KEY).join()).isTrue();

    assertThat(guard.find(KEY).join()).isEmpty();
    assertThat(guard.forget(KEY).join()).isFalse();
  }
}
