package dev.idempotent.faults;

import dev.idempotent.faults.CardChecker.Payment;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What became of a run's card payments, and its tables in Markdown.
 *
 * @param unfinishedKeys the operations that the library's own table still calls unfinished
 */
record CardReport(List<Payment> payments, List<String> unfinishedKeys, List<Strike> strikes) {

  /** Describes each broken promise. */
  List<String> broken() {
    return Stream.concat(
            payments.stream()
                .filter(payment -> !payment.findings().isEmpty())
                .map(payment -> payment.findings() + " " + payment),
            unfinishedKeys.stream().map(key -> "Unfinished: " + key))
        .toList();
  }

  long count(Predicate<Payment> which) {
    return payments.stream().filter(which).count();
  }

  String tables() {
    StringBuilder text = new StringBuilder(head("Card payments"));
    text.append(row("All", payments.size()))
        .append(row("Charged", count(payment -> !payment.charges().isEmpty())))
        .append(row("Resumed by a retry", count(Payment::resumedByRetry)))
        .append(row("Resumed by recovery", count(Payment::resumedByRecovery)))
        .append(
            row(
                "Resumed by recovery, and the client never came back",
                count(payment -> payment.resumedByRecovery() && !payment.answered())));
    for (CardChecker.Finding finding : CardChecker.Finding.values()) {
      text.append(row(finding.title, count(payment -> payment.findings().contains(finding))));
    }
    text.append(row("Left unfinished in `idempotent_operation`", unfinishedKeys.size()));
    return text + "\n" + faults() + "\n" + answers();
  }

  private String faults() {
    Set<Long> resumed =
        payments.stream()
            .filter(payment -> payment.resumedByRetry() || payment.resumedByRecovery())
            .map(Payment::id)
            .collect(Collectors.toSet());
    return head("Faults")
        + row("All", strikes.size())
        + row(
            "Began between a payment's charge and its record",
            strikes.stream().filter(Strike::inFlight).count())
        + row(
            "One of its slow payments had to be resumed",
            strikes.stream()
                .filter(strike -> strike.payments().stream().anyMatch(resumed::contains))
                .count());
  }

  private String answers() {
    Map<String, Long> counts =
        payments.stream()
            .flatMap(payment -> payment.exchanges().stream())
            .collect(Collectors.groupingBy(Exchange::answer, TreeMap::new, Collectors.counting()));
    StringBuilder text = new StringBuilder(head("Card requests, by answer"));
    counts.forEach((answer, count) -> text.append(row(answer, count)));
    return text.toString();
  }

  private static String head(String title) {
    return "| " + title + " | Count |\n| --- | --: |\n";
  }

  private static String row(String title, long count) {
    return String.format(Locale.ROOT, "| %s | %,d |\n", title, count);
  }
}
