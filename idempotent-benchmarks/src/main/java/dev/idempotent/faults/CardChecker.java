package dev.idempotent.faults;

import static java.util.stream.Collectors.groupingBy;

import dev.idempotent.faults.Provider.Charge;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Compares the provider's ledger, the application's tables and what clients were told. */
final class CardChecker {

  private CardChecker() {}

  /** Returns the evidence on each card payment that a client sent. */
  static List<Payment> collect(
      List<Exchange> history,
      List<Opened> opened,
      List<Charge> charges,
      List<Closed> closed,
      Collection<Long> undecided) {
    Map<Long, List<Opened>> openings = opened.stream().collect(groupingBy(Opened::payment));
    Map<Long, List<Charge>> ledger = charges.stream().collect(groupingBy(Charge::payment));
    Map<Long, List<Closed>> closings = closed.stream().collect(groupingBy(Closed::payment));
    return history.stream().collect(groupingBy(Exchange::payment)).entrySet().stream()
        .map(
            sent ->
                new Payment(
                    sent.getKey(),
                    sent.getValue(),
                    openings.getOrDefault(sent.getKey(), List.of()),
                    ledger.getOrDefault(sent.getKey(), List.of()),
                    closings.getOrDefault(sent.getKey(), List.of()),
                    undecided.contains(sent.getKey())))
        .toList();
  }

  /** What can be wrong with a card payment. Each breaks a promise. */
  @SuppressWarnings("ImmutableEnumChecker") // The predicates hold no state.
  enum Finding {
    CHARGED_TWICE("Charged twice", payment -> payment.charges.size() > 1),
    UNRECORDED(
        "Charged, but not recorded",
        payment -> !payment.recordedCharges().containsAll(payment.providersCharges())),
    UNCHARGED(
        "Recorded, but not charged",
        payment -> !payment.providersCharges().containsAll(payment.recordedCharges())),
    STEP_TWICE(
        "Opened or closed twice",
        payment -> payment.opened.size() > 1 || payment.closed.size() > 1),
    UNFINISHED(
        "Opened, but not closed", payment -> !payment.opened.isEmpty() && payment.closed.isEmpty()),
    OTHER_ANSWER("A final answer other than its one receipt", Payment::hasOtherAnswer),
    UNDECIDED("No final answer for a client that kept trying", Payment::undecided);

    final String title;
    private final Predicate<Payment> applies;

    Finding(String title, Predicate<Payment> applies) {
      this.title = title;
      this.applies = applies;
    }
  }

  /** A row that the step "open" committed. */
  record Opened(long payment, int request) {}

  /** A row that the step "close" committed. */
  record Closed(long payment, int request, int charge, int receipt) {}

  /** All that is known of one card payment. */
  record Payment(
      long id,
      List<Exchange> exchanges,
      List<Opened> opened,
      List<Charge> charges,
      List<Closed> closed,
      boolean undecided) {

    Set<Finding> findings() {
      Set<Finding> findings = EnumSet.allOf(Finding.class);
      findings.removeIf(finding -> !finding.applies.test(this));
      return findings;
    }

    /** Returns whether another request closed it than the one that opened it. */
    boolean resumedByRetry() {
      return !resumedByRecovery()
          && closed.stream().anyMatch(row -> !opened.contains(new Opened(id, row.request)));
    }

    boolean resumedByRecovery() {
      return closed.stream().anyMatch(row -> row.request == CardPayments.RECOVERY);
    }

    boolean answered() {
      return exchanges.stream().anyMatch(Exchange::endsRetries);
    }

    private boolean hasOtherAnswer() {
      return exchanges.stream()
          .filter(Exchange::endsRetries)
          .anyMatch(
              told ->
                  !told.answer().equals(Exchange.BOOKED)
                      || closed.isEmpty()
                      || told.bookedBy() != closed.get(0).receipt);
    }

    private List<Integer> providersCharges() {
      return charges.stream().map(Charge::number).toList();
    }

    private List<Integer> recordedCharges() {
      return closed.stream().map(Closed::charge).toList();
    }
  }
}
