package dev.idempotent.internal.guard;

import static dev.idempotent.internal.guard.FormerKey.Kind.SAME;
import static dev.idempotent.internal.guard.FormerKey.Kind.SHARED;
import static dev.idempotent.internal.guard.FormerKey.Kind.UNWRITTEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FormerKeysTest extends GuardFixture {

  private static final String FORMER = "former";

  private static final Replay.Codec TEXT =
      new Replay.Codec() {
        @Override
        public byte[] encode(Object result) {
          return result.toString().getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] stored) {
          return new String(stored, UTF_8);
        }
      };

  @Test
  void eachVersionReplaysWhatTheOtherStored() throws Throwable {
    run(released(), Ending.returned("old"));
    assertThat(run(today(KEY, SAME)).get()).isEqualTo("old");
    assertThat(state()).isNull();

    now(guard.forget(FORMER));
    run(today(KEY, SAME), Ending.returned("new"));
    assertThat(run(released()).get()).isEqualTo("new");
    assertThat(run(today("another spelling", SAME)).get()).isEqualTo("new");
  }

  @Test
  void bothKeysAreHeldAndShareOneFate() {
    operation.keepOn(List.of(ArithmeticException.class));
    Claim claim = claim(today(KEY, SAME));
    assertRefused("request_in_progress", run(released()));
    assertThat(guard.running()).isOne();

    end(claim, Ending.threw(new IllegalStateException()));
    assertThat(Arrays.asList(state(), state(FORMER))).containsOnlyNulls();

    run(today(KEY, SAME), Ending.threw(new ArithmeticException()));
    assertThat(List.of(state(), state(FORMER))).containsOnly(State.UNKNOWN);
  }

  @Test
  void aSharedKeyOfAnOldInstanceRefusesButGivesNoResult() {
    run(released());

    assertRefused("result_unavailable", run(today(KEY, SHARED)));
  }

  @Test
  void todaysCallsThatShareAFormerKeyAllRunAndOldInstancesSeeThem() throws Throwable {
    assertThat(run(today("one", SHARED), Ending.returned("1")).get()).isEqualTo("1");
    assertThat(run(today("two", SHARED), Ending.returned("2")).get()).isEqualTo("2");

    assertThat(run(today("two", SHARED)).get()).isEqualTo("2");
    assertThat(run(released()).outcome()).isEqualTo(Outcome.REPLAYED);
  }

  @Test
  void anUnwrittenKeyIsOnlyLookedUp() throws Throwable {
    run(today("one", UNWRITTEN));
    assertThat(state(FORMER)).isNull();

    run(released(), Ending.returned("old"));
    assertThat(run(today("two", UNWRITTEN)).get()).isEqualTo("old");
  }

  @Test
  void aDuplicateWaitsForTheHolderOfItsFormerKey() throws Throwable {
    operation.waitFor(TTL);
    Claim first = claim(released());
    CompletableFuture<Admission> second = guard.admit(today(KEY, SAME));
    time.advanceMillis(100);
    assertThat(second).isNotDone();

    end(first, Ending.returned("old"));
    time.advanceMillis(100);

    assertThat(((Answer) now(second)).get()).isEqualTo("old");
  }

  @Test
  void theKeyThatAPersonMustFreeIsNamedUnlessItMayHoldASecret() {
    List<String> named = new ArrayList<>();
    GuardListener log =
        new GuardListener() {
          @Override
          public void endedUnusually(Call call, Outcome outcome) {
            named.add(call.key());
          }
        };
    Guard watched = new Guard(store, TIMEOUT, List.of(log), time);
    run(released(), Ending.UNSEEN);

    assertRefused("outcome_unknown", now(watched.admit(today(KEY, SAME))));
    assertRefused("outcome_unknown", now(watched.admit(today(KEY, UNWRITTEN))));

    assertThat(named).containsExactly(FORMER, KEY);
  }

  private Call released() {
    return replayed(FORMER, "old", List.of());
  }

  private Call today(String key, FormerKey.Kind kind) {
    return replayed(key, "new", List.of(new FormerKey(FORMER, "old caller", "old request", kind)));
  }

  private Call replayed(String key, String age, List<FormerKey> formers) {
    return new Call(
        operation.build(),
        key,
        formers,
        result -> false,
        new Replay(age + " caller", age + " request", TEXT, false),
        CallerTransaction.NONE,
        ErrorCode::code);
  }
}
