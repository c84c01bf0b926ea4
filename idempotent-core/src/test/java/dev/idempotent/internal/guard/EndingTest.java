package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.store.State;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class EndingTest extends GuardFixture {

  @Test
  void workThatNeverStartedFreesItsKey() throws Throwable {
    assertThat(run(call(), Ending.NEVER_STARTED).get()).isNull();

    assertThat(state()).isNull();
    assertThat(outcomes).containsExactly(Outcome.RELEASED);
  }

  @Test
  void workWhoseEndIsNeverSeenLeavesItsOutcomeUnknown() throws Throwable {
    assertThat(run(call(), Ending.UNSEEN).get()).isNull();

    assertThat(state()).isEqualTo(State.UNKNOWN);
    assertThat(outcomes).containsExactly(Outcome.ABANDONED);
    assertRefused("outcome_unknown", run(call()));
  }

  @Test
  void workThatIsKnownToHaveCommittedIsDoneEvenIfItsEndIsNeverSeen() {
    Claim claim = claim(call());
    claim.learn(Fact.COMMITTED);

    assertThat(end(claim, Ending.UNSEEN).outcome()).isEqualTo(Outcome.COMPLETED);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void workWhoseAnswerWasNotDeliveredIsDoneWhateverKeepOnAndTheClassifierSay() {
    operation.keepOn(List.of(IOException.class));
    IOException gone = new IOException("Broken pipe");
    Call failing =
        new Call(
            operation.build(),
            KEY,
            List.of(),
            result -> true,
            null,
            CallerTransaction.NONE,
            code -> "");

    assertThatThrownBy(run(failing, Ending.undelivered(gone))::get).isSameAs(gone);

    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aFutureEndsWithItsResultOrWithTheExceptionInsideItsWrapper() throws Throwable {
    IOException failure = new IOException();

    assertThatThrownBy(run(call(), Ending.of(null, new CompletionException(failure)))::get)
        .isSameAs(failure);
    assertThat(run(call(), Ending.of("result", null)).get()).isEqualTo("result");
    assertThat(outcomes).containsExactly(Outcome.RELEASED, Outcome.COMPLETED);
  }

  @Test
  void askingWhatAnExceptionWouldDoToTheKeyChangesNothing() {
    operation.keepOn(List.of(TimeoutException.class)).duplicateOn(List.of(IOException.class));
    Claim claim = claim(call());

    assertThat(claim.fateAfter(new IOException())).isEqualTo(Fate.DONE);
    assertThat(claim.fateAfter(new TimeoutException())).isEqualTo(Fate.UNKNOWN);
    assertThat(claim.fateAfter(new IllegalStateException())).isEqualTo(Fate.FREE);

    end(claim, Ending.threw(new IllegalStateException()));
    assertThat(state()).isNull();
  }

  @Test
  void keepOnOutweighsAnErrorThatWasSaidToBeFinal() {
    operation.keepOn(List.of(TimeoutException.class));
    Claim claim = claim(call());
    claim.learn(Fact.ERROR_IS_FINAL);
    assertThat(claim.fateAfter(new TimeoutException())).isEqualTo(Fate.UNKNOWN);

    assertThat(end(claim, Ending.threw(new TimeoutException())).outcome())
        .isEqualTo(Outcome.ABANDONED);
  }

  @Test
  void anExceptionAfterTheCommitReachesTheCallerEvenIfDuplicateOnCoversIt() {
    operation.duplicateOn(List.of(IOException.class));
    IOException late = new IOException();
    Claim claim = claim(call());
    claim.learn(Fact.COMMITTED);

    assertThatThrownBy(end(claim, Ending.threw(late))::get).isSameAs(late);
    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
  }
}
