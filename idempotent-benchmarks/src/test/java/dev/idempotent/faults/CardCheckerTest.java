package dev.idempotent.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.faults.CardChecker.Closed;
import dev.idempotent.faults.CardChecker.Finding;
import dev.idempotent.faults.CardChecker.Opened;
import dev.idempotent.faults.CardChecker.Payment;
import dev.idempotent.faults.Provider.Charge;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test spoils a sound payment: request 1 opened it and was cut, and request 2 closed it. */
class CardCheckerTest {

  private static final int CHARGE = 30;
  private static final int RECEIPT = 40;

  private final List<Exchange> history = list(told(1, Exchange.NONE, 0));
  private final List<Opened> opened = list(new Opened(7, 1));
  private final List<Charge> charges = list(new Charge(CHARGE, 7));
  private final List<Closed> closed = list(new Closed(7, 2, CHARGE, RECEIPT));
  private final List<Long> undecided = new ArrayList<>();

  @Test
  void oneChargeWithOneReceiptThatIsReplayedIsSound() {
    history.addAll(List.of(told(2, Exchange.BOOKED, RECEIPT), told(3, Exchange.BOOKED, RECEIPT)));
    assertThat(report(List.of()).broken()).isEmpty();
  }

  @Test
  void aPaymentThatNeverArrivedIsSound() {
    List.of(opened, charges, closed).forEach(List::clear);
    assertThat(report(List.of()).broken()).isEmpty();
  }

  @Test
  void aSecondChargeIsFound() {
    charges.add(new Charge(CHARGE + 1, 7));
    assertFound(Finding.CHARGED_TWICE, Finding.UNRECORDED);
  }

  @Test
  void aChargeThatLeftNoTraceIsFound() {
    List.of(opened, closed).forEach(List::clear);
    assertFound(Finding.UNRECORDED);
  }

  @Test
  void aReceiptForAnotherPaymentsChargeIsFound() {
    charges.set(0, new Charge(CHARGE, 8));
    assertFound(Finding.UNCHARGED);
  }

  @Test
  void aSecondOpeningIsFound() {
    opened.add(new Opened(7, 2));
    assertFound(Finding.STEP_TWICE);
  }

  @Test
  void aSecondClosingIsFound() {
    closed.add(new Closed(7, 3, CHARGE, RECEIPT + 1));
    assertFound(Finding.STEP_TWICE);
  }

  @Test
  void aPaymentThatStaysOpenIsFound() {
    List.of(charges, closed).forEach(List::clear);
    assertFound(Finding.UNFINISHED);
  }

  @Test
  void aSecondReceiptIsFound() {
    history.addAll(List.of(told(2, Exchange.BOOKED, RECEIPT), told(3, Exchange.BOOKED, 41)));
    assertFound(Finding.OTHER_ANSWER);
  }

  @Test
  void aReceiptThatWasNeverCommittedIsFound() {
    List.of(opened, charges, closed).forEach(List::clear);
    history.add(told(2, Exchange.BOOKED, RECEIPT));
    assertFound(Finding.OTHER_ANSWER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"duplicate_request", "result_unavailable", "outcome_unknown"})
  void aFinalAnswerWithoutTheReceiptIsFound(String code) {
    history.add(told(3, code, 0));
    assertFound(Finding.OTHER_ANSWER);
  }

  @Test
  void aClientThatIsLeftWaitingIsFound() {
    undecided.add(7L);
    assertFound(Finding.UNDECIDED);
  }

  @Test
  void anOperationThatTheLibraryCallsUnfinishedIsFound() {
    assertThat(report(List.of("card:7")).broken()).containsExactly("Unfinished: card:7");
  }

  @ParameterizedTest
  @CsvSource({"1, 0, 0", "2, 1, 0", "0, 0, 1"})
  void whoClosedAPaymentTellsHowItWasResumed(int closer, int byRetry, int byRecovery) {
    closed.set(0, new Closed(7, closer, CHARGE, RECEIPT));
    assertThat(report(List.of()).tables())
        .contains("| Resumed by a retry | " + byRetry, "| Resumed by recovery | " + byRecovery);
  }

  private void assertFound(Finding... findings) {
    CardReport report = report(List.of());
    assertThat(report.payments()).flatMap(Payment::findings).containsExactly(findings);
    assertThat(report.broken()).hasSize(1);
  }

  private CardReport report(List<String> unfinishedKeys) {
    return new CardReport(
        CardChecker.collect(history, opened, charges, closed, undecided),
        unfinishedKeys,
        List.of());
  }

  private static Exchange told(int request, String answer, int receipt) {
    return new Exchange(request, 7, Mode.RESUMABLE, 0, answer, receipt);
  }

  private static <T> List<T> list(T element) {
    return new ArrayList<>(List.of(element));
  }
}
