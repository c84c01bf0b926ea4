package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What runs, and what is reported as unguarded, when the store fails before a call has its keys.
 */
class UnguardedCallTest extends GuardFixture {

  private static final String FORMER = "former";

  private final RoutedStore routed = new RoutedStore(store);
  private final Guard remote = new Guard(routed, TIMEOUT, List.of(), time);

  @Test
  void aRunningCallKeepsOnlyItsOwnDuplicatesFromProceeding() {
    operation.proceedOnStoreFailure(true);
    claim(call());
    store.down = true;

    assertThat(run(call("other")).outcome()).isEqualTo(Outcome.UNGUARDED);
  }

  @Test
  void aCallThatCannotCheckItsFormerKeyIsRefusedAndFreesItsOwn() {
    cutOffTheFormerKey();

    assertRefused("store_unavailable", now(remote.admit(renamed())));

    assertThat(state()).isNull();
  }

  @Test
  void ifItMayProceedItIsUnguardedButStillCompletesItsOwnKey() {
    operation.proceedOnStoreFailure(true);
    cutOffTheFormerKey();

    Answer answer = end((Claim) now(remote.admit(renamed())), RETURNED);

    assertThat(answer.outcome()).isEqualTo(Outcome.UNGUARDED);
    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void aCallThatGetsBothKeysIsGuarded() {
    operation.proceedOnStoreFailure(true);

    assertThat(run(renamed()).outcome()).isEqualTo(Outcome.COMPLETED);
  }

  private Call renamed() {
    return call().formerly(call(FORMER));
  }

  private void cutOffTheFormerKey() {
    routed.route =
        (command, key) -> key.equals(FORMER) ? failedFuture(new IOException()) : RoutedStore.OPEN;
  }
}
