package dev.idempotent.internal.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.store.Change;
import dev.idempotent.store.State;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest extends GuardFixture {

  private static final Replay.Codec TEXT =
      new Replay.Codec() {
        @Override
        public byte[] encode(Object result) {
          return "too large".equals(result) ? null : ((String) result).getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] stored) throws IOException {
          String text = new String(stored, UTF_8);
          if (text.equals("unreadable")) {
            throw new IOException();
          }
          if (text.equals("for another request")) {
            throw ErrorCode.KEY_REUSED.exception("key_reused", null);
          }
          return text;
        }
      };

  @ParameterizedTest
  @ValueSource(strings = {"receipt: 7", "", ":"})
  void onlyTheSameCallerWithTheSameRequestGetsTheResult(String result) throws Throwable {
    run(by("ann", "pay 5"), Ending.returned(result));
    assertThat(state()).isEqualTo(State.DONE);

    assertThat(run(by("ann", "pay 5")).get()).isEqualTo(result);
    assertRefused("key_reused", run(by("ann", "pay 6")));
    assertRefused("duplicate_request", run(by("bob", "pay 5")));
    assertRefused("duplicate_request", run(by("bob", "pay 6")));
  }

  @Test
  void aResultThatIsNotKeptStillReachesItsFirstCaller() throws Throwable {
    for (Object result : List.of("too large", 42)) {
      store.real.clear();

      assertThat(run(by("ann", "pay 5"), Ending.returned(result)).get()).isEqualTo(result);
      assertRefused("result_unavailable", run(by("ann", "pay 5")));
      assertRefused("key_reused", run(by("ann", "pay 6")));
    }
  }

  @Test
  void aResultThatCannotBeReadBackIsUnavailableAndIsReportedAsThatOnce() throws Throwable {
    run(by("ann", "pay 5"), Ending.returned("unreadable")).get();

    assertThat(assertRefused("result_unavailable", run(by("ann", "pay 5"))))
        .isInstanceOf(DuplicateRequestException.class)
        .hasMessage("result_unavailable")
        .hasCauseInstanceOf(IOException.class);
    time.tick();
    assertThat(outcomes).containsExactly(Outcome.COMPLETED, Outcome.RESULT_UNAVAILABLE);
  }

  @Test
  void aResultThatTurnsOutToBeAnotherRequestsIsReportedAsAReusedKey() throws Throwable {
    run(by("ann", "pay 5"), Ending.returned("for another request")).get();

    assertRefused("key_reused", run(by("ann", "pay 5")));
    assertThat(outcomes).containsExactly(Outcome.COMPLETED, Outcome.KEY_REUSED);
  }

  @Test
  void aReplayCanGetSomethingOtherThanTheFirstCallersResult() throws Throwable {
    assertThat(run(by("ann", "pay 5"), RETURNED.storing(() -> "response")).get())
        .isEqualTo("result");

    assertThat(run(by("ann", "pay 5")).get()).isEqualTo("response");
    assertThat(outcomes).containsExactly(Outcome.COMPLETED, Outcome.REPLAYED);
  }

  @Test
  void anUndeliveredAnswerIsReplayedOnlyIfItWasCaptured() throws Throwable {
    Ending undelivered = Ending.undelivered(new IOException("Broken pipe"));
    run(by("ann", "pay 5"), undelivered);
    assertRefused("result_unavailable", run(by("ann", "pay 5")));
    assertRefused("key_reused", run(by("ann", "pay 6")));
    store.real.clear();

    run(by("ann", "pay 5"), undelivered.storing(() -> "response"));

    assertThat(run(by("ann", "pay 5")).get()).isEqualTo("response");
  }

  @Test
  void aFinalErrorReachesItsCallerAndItsResponseIsReplayed() throws Throwable {
    IOException failure = new IOException();
    Claim claim = claim(by("ann", "pay 5"));
    claim.learn(Fact.ERROR_IS_FINAL);

    assertThatThrownBy(end(claim, Ending.threw(failure).storing(() -> "declined"))::get)
        .isSameAs(failure);
    assertThat(run(by("ann", "pay 5")).get()).isEqualTo("declined");
  }

  @Test
  void aKeyWithoutAReceiptOrWithOneOfALaterVersionHasNoResult() {
    String later = "2:" + Hash.of("ann") + ":" + Hash.of("pay 5") + ":body";
    for (String stored : List.of("", later)) {
      store.real.clear();
      store.real.claim(KEY, 1, TTL).join();
      store.real.update(Change.complete(KEY, 1, TTL, stored.getBytes(UTF_8))).join();

      assertRefused("result_unavailable", run(by("ann", "pay 5")));
    }
  }

  private Call by(String caller, String request) {
    return new Call(
        operation.build(),
        KEY,
        List.of(),
        result -> false,
        new Replay(caller, request, TEXT, false),
        CallerTransaction.NONE,
        ErrorCode::code);
  }
}
