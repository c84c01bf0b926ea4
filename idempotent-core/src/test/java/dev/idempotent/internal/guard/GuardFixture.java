package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.idempotent.IdempotencyException;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** A guard on a faulty store and on hand-moved time, with everything that it reports recorded. */
abstract class GuardFixture {

  static final String KEY = "k";
  static final Duration TTL = Duration.ofMinutes(5);
  static final Duration TIMEOUT = Duration.ofSeconds(2);
  static final Ending RETURNED = Ending.returned("result");

  final ManualTime time = new ManualTime();
  final FaultyStore store = new FaultyStore(time);
  final List<Outcome> outcomes = new ArrayList<>();
  final List<String> lost = new ArrayList<>();
  final List<String> storeCalls = new ArrayList<>();
  final List<Duration> storeTimes = new ArrayList<>();
  final Operation.Builder operation = Operation.builder("op", TTL);

  /** It only records, since the guard would swallow a failed assertion. */
  final GuardListener recorder =
      new GuardListener.OfEveryCall() {
        @Override
        public Consumer<Outcome> started(Call call) {
          return outcomes::add;
        }

        @Override
        public void claimLost(Call call) {
          lost.add(call.key());
        }

        @Override
        public void storeCalled(String command, long nanos, Throwable failure) {
          storeTimes.add(Duration.ofNanos(nanos));
          storeCalls.add(
              failure == null ? command : command + " " + failure.getClass().getSimpleName());
        }
      };

  final Guard guard = new Guard(store, TIMEOUT, List.of(recorder), time);

  @AfterEach
  void noStoreOperationWasReportedToOutlastItsTimeOut() {
    time.tick();
    assertThat(storeTimes).allSatisfy(taken -> assertThat(taken).isBetween(Duration.ZERO, TIMEOUT));
  }

  Call call() {
    return call(KEY);
  }

  Call call(String key) {
    return new Call(operation.build(), key, code -> code.text(Locale.ENGLISH));
  }

  Claim claim(Call call) {
    return (Claim) now(guard.admit(call));
  }

  /** Takes a call through its life cycle, with work that ends in this way if it may run. */
  Answer run(Call call, Ending ending) {
    Admission admission = now(guard.admit(call));
    return admission instanceof Claim claim ? end(claim, ending) : (Answer) admission;
  }

  Answer run(Call call) {
    return run(call, RETURNED);
  }

  Answer fail(Throwable failure) {
    return run(call(), Ending.threw(failure));
  }

  static Answer end(Claim claim, Ending ending) {
    return now(claim.end(ending));
  }

  /** Joining would hang a failing test, since nothing happens until time is moved. */
  static <T> T now(CompletableFuture<T> future) {
    if (!future.isDone()) {
      throw new AssertionError("Expected an answer by now");
    }
    return future.join();
  }

  /** Returns null for a free key. */
  State state() {
    return state(KEY);
  }

  State state(String key) {
    return store.peek(key).map(Entry::state).orElse(null);
  }

  /** Returns the refusal, since an answer may be taken only once. */
  static IdempotencyException assertRefused(String code, Admission admission) {
    Answer answer = (Answer) admission;
    IdempotencyException refusal = catchThrowableOfType(IdempotencyException.class, answer::get);
    assertThat(answer.outcome().name()).isEqualToIgnoringCase(code);
    assertThat(refusal).returns(code, IdempotencyException::getCode);
    return refusal;
  }
}
