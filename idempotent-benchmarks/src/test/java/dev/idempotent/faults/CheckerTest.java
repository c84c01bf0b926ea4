package dev.idempotent.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.faults.Checker.Row;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckerTest {

  private static final List<DataLoss> LOSSES =
      List.of(
          new DataLoss(DataLoss.Cause.FAILOVER, 100, 110, 200),
          new DataLoss(DataLoss.Cause.EMPTY_RESTART, 0, 500, 510));
  private static final List<Row> BOOKED_BY_FIRST = List.of(new Row(7, 1, 0));

  @Test
  void oneBookingWithARefusalAndAReplayIsSound() {
    assertThat(findings(BOOKED_BY_FIRST, booked(1, 1), told(2, "duplicate_request"), booked(3, 1)))
        .isEmpty();
  }

  @Test
  void anAcknowledgementNeedsItsRow() {
    assertThat(findings(List.of(), told(1, "duplicate_request"))).containsOnly(Finding.MISSING);
    assertThat(findings(BOOKED_BY_FIRST, told(1, Exchange.NONE), booked(2, 2)))
        .containsOnly(Finding.MISSING);
  }

  @Test
  void aRefusedRequestMustHaveNoRow() {
    assertThat(findings(BOOKED_BY_FIRST, told(1, "store_unavailable")))
        .containsOnly(Finding.DENIED);
  }

  @ParameterizedTest
  @CsvSource({
    "10, 20, TWICE",
    "90, 300, TWICE",
    "101, 105, TWICE",
    "105, 300, TWICE_AFTER_FAILOVER",
    "210, 300, TWICE",
    "10, 600, TWICE_AFTER_EMPTY_RESTART",
    "520, 600, TWICE"
  })
  void aSecondBookingIsPutDownToRedisOnlyIfItCanHaveLostTheFirstClaim(
      long first, long second, Finding expected) {
    assertThat(
            findings(
                List.of(new Row(7, 1, first), new Row(7, 2, second)),
                new Exchange(1, 7, Mode.REDIS, first, Exchange.BOOKED, 1),
                new Exchange(2, 7, Mode.REDIS, second, Exchange.BOOKED, 2)))
        .containsOnly(expected);
  }

  @Test
  void aDurablePaymentWithNoFinalAnswerBreaksAPromise() {
    Exchange stuck = new Exchange(1, 7, Mode.DURABLE, 0, "request_in_progress", 0);

    assertThat(new Report(Checker.check(List.of(stuck), List.of(), LOSSES, List.of(7L))).broken())
        .hasSize(1);
  }

  private static Set<Finding> findings(List<Row> ledger, Exchange... history) {
    return Checker.check(List.of(history), ledger, LOSSES, List.of()).get(0).findings();
  }

  private static Exchange told(int request, String answer) {
    return new Exchange(request, 7, Mode.REDIS, 0, answer, 0);
  }

  private static Exchange booked(int request, int by) {
    return new Exchange(request, 7, Mode.REDIS, 0, Exchange.BOOKED, by);
  }
}
