package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.store.State;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OwnDuplicatesTest extends GuardFixture {

  @SuppressWarnings("StaticAssignmentOfThrowable") // As some applications do.
  private static final DuplicateRequestException SHARED = new DuplicateRequestException("Paid");

  @Test
  void oneConstantThrownForTwoKeysCompletesBoth() {
    for (String key : List.of("first", "second")) {
      assertThatThrownBy(run(call(key), Ending.threw(SHARED))::get).isSameAs(SHARED);
    }

    time.tick();
    assertThat(state("first")).isEqualTo(State.DONE);
    assertThat(state("second")).isEqualTo(State.DONE);
    assertThat(outcomes).containsExactly(Outcome.DUPLICATE_REQUEST, Outcome.DUPLICATE_REQUEST);
  }

  @Test
  void ofNestedCallsOnlyTheInnermostTakesItEachTimeThatItIsThrown() {
    for (String innermost : List.of("first", "second")) {
      Claim outer = claim(call("outer"));
      Claim middle = claim(call("middle"));

      leave(outer, leave(middle, leave(claim(call(innermost)), SHARED)));

      time.tick();
      assertThat(state(innermost)).isEqualTo(State.DONE);
      assertThat(state("middle")).isNull();
      assertThat(state("outer")).isNull();
    }
  }

  @Test
  void anOuterCallThatCatchesItAndThrowsItsOwnCompletesItsKeyToo() {
    Claim outer = claim(call("outer"));
    leave(claim(call()), new DuplicateRequestException("Coupon used"));

    leave(outer, new DuplicateRequestException("Order placed"));

    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
    assertThat(state("outer")).isEqualTo(State.DONE);
  }

  @ParameterizedTest
  @EnumSource(names = {"COMMITTED", "ERROR_IS_FINAL"})
  void anInnerCallThatIsDoneAnywayStillKeepsItFromTheOuterOne(Fact reason) {
    Claim outer = claim(call("outer"));
    Claim inner = claim(call());
    inner.learn(reason);

    leave(outer, leave(inner, new DuplicateRequestException("Coupon used")));

    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
    assertThat(state("outer")).isNull();
  }

  /** Ends the call with the exception, and returns what its caller catches. */
  private static Throwable leave(Claim claim, Throwable thrown) {
    return catchThrowable(end(claim, Ending.threw(thrown))::get);
  }
}
