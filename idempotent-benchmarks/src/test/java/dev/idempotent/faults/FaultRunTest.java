package dev.idempotent.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.faults.Checker.Verdict;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class FaultRunTest {

  @Test
  void underEveryKindOfFaultWeKeepOurPromisesAndTheHandWrittenAspectDoesNot() {
    Report report = new FaultRun(1, 1, 4000, Duration.ZERO).run();
    System.out.println(report.tables());

    assertThat(report.broken()).isEmpty();
    for (Mode mode : Mode.values()) {
      assertThat(report.payments(mode, verdict -> !verdict.runs().isEmpty()))
          .as("payments booked in mode " + mode)
          .isGreaterThan(20);
    }
    assertThat(report.payments(Mode.HAND_WRITTEN, Verdict::breaksPromise)).isPositive();
  }
}
