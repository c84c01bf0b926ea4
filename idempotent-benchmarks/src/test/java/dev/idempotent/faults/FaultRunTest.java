package dev.idempotent.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.faults.CardChecker.Payment;
import dev.idempotent.faults.Checker.Verdict;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FaultRunTest {

  @Test
  void underEveryKindOfFaultWeKeepOurPromisesAndTheHandWrittenAspectDoesNot() {
    FaultRun.Result result = new FaultRun(1, 1, 4000, Duration.ZERO).run();
    System.out.println(result.tables());

    assertThat(result.broken()).isEmpty();
    assertThat(result.cards().count(Payment::resumedByRetry)).isPositive();
    assertThat(result.cards().count(Payment::resumedByRecovery)).isPositive();
    Report report = result.bookings();
    for (Mode mode : Mode.ofOneStep()) {
      assertThat(report.payments(mode, verdict -> !verdict.runs().isEmpty()))
          .as("payments booked in mode " + mode)
          .isGreaterThan(20);
    }
    assertThat(report.payments(Mode.HAND_WRITTEN, Verdict::breaksPromise)).isPositive();
  }
}
