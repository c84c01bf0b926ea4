package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.IdempotencyException;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** A guard on a faulty store, with everything that it reports recorded. */
abstract class GuardFixture {

  static final String KEY = "k";
  static final Duration TTL = Duration.ofMinutes(5);

  final FaultyStore store = new FaultyStore();
  final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
  final Queue<String> lost = new ConcurrentLinkedQueue<>();
  final Queue<String> storeCalls = new ConcurrentLinkedQueue<>();
  final Operation.Builder operation = Operation.builder("op", TTL);
  final GuardListener recorder =
      new GuardListener() {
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
          assertThat(Duration.ofNanos(nanos)).isBetween(Duration.ZERO, Duration.ofMinutes(1));
          storeCalls.add(
              failure == null ? command : command + " " + failure.getClass().getSimpleName());
        }
      };
  Guard guard = new Guard(store, Duration.ofSeconds(30), List.of(recorder));

  @AfterEach
  void closeGuard() {
    guard.close();
  }

  void timeOutQuickly() {
    guard.close();
    guard = new Guard(store, Duration.ofMillis(100), List.of(recorder));
  }

  Call call() {
    return call(KEY);
  }

  Call call(String key) {
    return new Call(operation.build(), key, code -> code.text(Locale.ENGLISH));
  }

  Claim claim(Call call) {
    return (Claim) guard.admit(call).orTimeout(20, TimeUnit.SECONDS).join();
  }

  Answer run(Call call) {
    return guard.run(call, claim -> "result");
  }

  Answer fail(Throwable failure) {
    return guard.run(
        call(),
        claim -> {
          throw failure;
        });
  }

  /** Returns null for a free key. */
  State state() {
    return store.peek(KEY).map(Entry::state).orElse(null);
  }

  static void assertRefused(String code, Admission answer) {
    assertThat(((Answer) answer).outcome().name()).isEqualToIgnoringCase(code);
    assertThatThrownBy(((Answer) answer)::get)
        .isInstanceOfSatisfying(
            IdempotencyException.class, error -> assertThat(error.getCode()).isEqualTo(code));
  }
}
