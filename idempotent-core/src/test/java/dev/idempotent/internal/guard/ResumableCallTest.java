package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.OnDuplicate;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the life cycle of a resumable call differs. */
class ResumableCallTest extends GuardFixture {

  @BeforeEach
  void makeItResumable() {
    operation.resumable(true);
  }

  @Test
  void doubtFreesTheKeySinceARetryTakesTheStepsUpAgain() {
    assertThat(run(call(), Ending.UNSEEN).outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(state()).isNull();
  }

  @Test
  void aRecordOfAnUnknownOutcomeStillKeepsTheKey() {
    Claim claim = claim(call());
    claim.found(new Entry(State.UNKNOWN, 7, Duration.ZERO, Receipt.NONE));

    assertRefused("outcome_unknown", end(claim, RETURNED));
    assertThat(state()).isEqualTo(State.UNKNOWN);
  }

  @Test
  void aFinishedOperationIsADuplicateUnlessItIsToBeReplayed() {
    run(asking("ann", "request"));

    assertRefused("duplicate_request", run(asking("ann", "request")));
    assertRefused("key_reused", run(asking("ann", "another request")));
    operation.onDuplicate(OnDuplicate.REPLAY);
    assertRefused("result_unavailable", run(asking("ann", "request")));
  }

  @Test
  void onlyTheSameCallerWithTheSameRequestRepeatsARecordedCall() {
    byte[] recorded = asking("ann", "request").receiptFor(null);

    assertThat(asking("ann", "request").repeats(recorded)).isTrue();
    assertThat(asking("bob", "request").repeats(recorded)).isFalse();
    assertThat(asking("ann", "another request").repeats(recorded)).isFalse();
    assertThat(asking("ann", "request").repeats(Receipt.NONE)).isFalse();
  }

  private Call asking(String caller, String request) {
    return new Call(
        operation.build(),
        KEY,
        List.of(),
        result -> false,
        new Replay(caller, request, Replay.NO_RESULT, false),
        CallerTransaction.NONE,
        ErrorCode::code);
  }
}
