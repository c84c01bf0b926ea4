package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Calls that had another key or another receipt before. */
class RenamedCallTest extends GuardFixture {

  private static final String FORMER = "former";

  @Test
  void workThatWasDoneUnderAnyEarlierKeyIsNotDoneAgain() {
    run(call("oldest"));

    Call renamed = call().formerly(asking(FORMER, "request", same("oldest", "request")));

    assertRefused("duplicate_request", run(renamed));
  }

  @Test
  void callsThatHadTheSameEarlierKeysAllRun() {
    Call old = asking(FORMER, "request", same("oldest", "request"));

    assertThat(run(call("one").formerly(old)).outcome()).isEqualTo(Outcome.COMPLETED);
    assertThat(run(call("two").formerly(old)).outcome()).isEqualTo(Outcome.COMPLETED);
  }

  @Test
  void anOldInstanceKnowsTheReceiptUnderItsKeyForItsOwn() {
    Call old = asking(FORMER, "old request");

    run(asking(KEY, "new request").formerly(old));

    assertThat(old.repeats(store.peek(FORMER).orElseThrow().result())).isTrue();
  }

  @Test
  void aCallWhoseReceiptAloneHasChangedIsNotItsOwnDuplicate() {
    Call call = asking(KEY, "new request", same(KEY, "old request"));

    assertThat(run(call).outcome()).isEqualTo(Outcome.COMPLETED);
  }

  @Test
  void aCallThatHasLostItsFormerKeyCannotFreeItUnderTheNextHolder() {
    Claim first = claim(call("one").formerly(call(FORMER)));
    store.real.remove(FORMER).join();
    claim(call("two").formerly(call(FORMER)));

    end(first, Ending.NEVER_STARTED);

    assertThat(state(FORMER)).isEqualTo(State.RUNNING);
  }

  /** Other instances read the mark from the store, so it never changes. */
  @Test
  void theTokenOfAFormerKeyStartsWithAFixedMark() {
    claim(call().formerly(call(FORMER)));

    assertThat(Long.toHexString(store.peek(FORMER).orElseThrow().owner())).startsWith("f0e3e2c");
  }

  private static FormerKey same(String key, String request) {
    return new FormerKey(key, "caller", request, FormerKey.Kind.SAME);
  }

  private Call asking(String key, String request, FormerKey... formers) {
    return new Call(
        operation.build(),
        key,
        List.of(formers),
        result -> false,
        new Replay("caller", request, Replay.NO_RESULT, false),
        CallerTransaction.NONE,
        ErrorCode::code);
  }
}
