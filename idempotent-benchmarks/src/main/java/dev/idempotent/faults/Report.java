package dev.idempotent.faults;

import static java.util.stream.Collectors.joining;

import dev.idempotent.faults.Checker.Verdict;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The verdicts on a run's payments of one step, and their tables in Markdown. */
record Report(List<Verdict> verdicts) {

  /** Returns the payments in which the library broke a promise. */
  List<Verdict> broken() {
    return verdicts.stream()
        .filter(verdict -> verdict.mode() != Mode.HAND_WRITTEN && verdict.breaksPromise())
        .toList();
  }

  long payments(Mode mode, Predicate<Verdict> which) {
    return of(mode).filter(which).count();
  }

  long requests(Mode mode, Predicate<Exchange> which) {
    return of(mode).flatMap(verdict -> verdict.exchanges().stream()).filter(which).count();
  }

  String tables() {
    StringBuilder text = new StringBuilder(head("Payments"));
    text.append(counts("All", mode -> payments(mode, verdict -> true)));
    for (Finding finding : Finding.values()) {
      text.append(
          counts(
              finding.title,
              mode -> payments(mode, verdict -> verdict.findings().contains(finding))));
    }
    text.append('\n').append(head("Requests, by answer"));
    text.append(counts("All", mode -> requests(mode, exchange -> true)));
    verdicts.stream()
        .flatMap(verdict -> verdict.exchanges().stream())
        .map(Exchange::answer)
        .distinct()
        .sorted()
        .map(answer -> counts(answer, mode -> requests(mode, sent -> sent.answer().equals(answer))))
        .forEach(text::append);
    return text.toString();
  }

  private Stream<Verdict> of(Mode mode) {
    return verdicts.stream().filter(verdict -> verdict.mode() == mode);
  }

  private static String head(String title) {
    return row(title, mode -> mode.title) + row("---", mode -> "--:");
  }

  private static String counts(String title, Function<Mode, Long> count) {
    return row(title, mode -> String.format(Locale.ROOT, "%,d", count.apply(mode)));
  }

  private static String row(String title, Function<Mode, String> cell) {
    return Mode.ofOneStep().stream()
        .map(cell)
        .collect(joining(" | ", "| " + title + " | ", " |\n"));
  }
}
