package dev.idempotent.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Compares the ledger with what clients were told. */
final class Checker {

  private Checker() {}

  /** Returns a verdict on each payment. */
  static List<Verdict> check(
      List<Exchange> history, List<Row> ledger, List<DataLoss> losses, Collection<Long> undecided) {
    Map<Integer, Exchange> byRequest =
        history.stream().collect(toMap(Exchange::request, Function.identity()));
    Map<Long, List<Run>> runs = new TreeMap<>();
    for (Row row : ledger) {
      Exchange exchange =
          Objects.requireNonNull(byRequest.get(row.request), () -> "Nobody sent " + row);
      runs.computeIfAbsent(row.payment, payment -> new ArrayList<>())
          .add(new Run(row.request, exchange.sentAt(), row.ranAt));
    }
    Set<Long> open = new HashSet<>(undecided);
    List<Verdict> verdicts = new ArrayList<>();
    history.stream()
        .collect(groupingBy(Exchange::payment))
        .forEach(
            (payment, exchanges) -> {
              List<Run> booked =
                  runs.getOrDefault(payment, List.of()).stream()
                      .sorted(Comparator.comparingLong(Run::ranAt))
                      .toList();
              Set<Finding> findings = contradictions(exchanges, booked);
              for (int i = 1; i < booked.size(); i++) {
                findings.add(repetition(booked.get(i - 1), booked.get(i), losses));
              }
              if (open.contains(payment)) {
                findings.add(Finding.UNDECIDED);
              }
              verdicts.add(new Verdict(exchanges.get(0).mode(), findings, exchanges, booked));
            });
    return verdicts;
  }

  private static Set<Finding> contradictions(List<Exchange> exchanges, List<Run> booked) {
    Set<Finding> findings = EnumSet.noneOf(Finding.class);
    List<Integer> bookers = booked.stream().map(Run::request).toList();
    for (Exchange exchange : exchanges) {
      if (exchange.answer().equals(Exchange.BOOKED)
          ? !bookers.contains(exchange.bookedBy())
          : exchange.acknowledges() && bookers.isEmpty()) {
        findings.add(Finding.MISSING);
      }
      if (exchange.denies() && bookers.contains(exchange.request())) {
        findings.add(Finding.DENIED);
      }
      if (exchange.answer().equals(Exchange.UNKNOWN)) {
        findings.add(Finding.UNKNOWN);
      }
    }
    return findings;
  }

  /** Either may have claimed first, since an instance can freeze between claim and work. */
  private static Finding repetition(Run one, Run other, List<DataLoss> losses) {
    return losses.stream()
        .filter(loss -> loss.explains(one, other) || loss.explains(other, one))
        .findFirst()
        .map(
            loss ->
                loss.cause() == DataLoss.Cause.FAILOVER
                    ? Finding.TWICE_AFTER_FAILOVER
                    : Finding.TWICE_AFTER_EMPTY_RESTART)
        .orElse(Finding.TWICE);
  }

  /** A row of the ledger. */
  record Row(long payment, int request, long ranAt) {}

  /** A request that booked its payment. */
  record Run(int request, long sentAt, long ranAt) {}

  /** One payment's findings, and the evidence. */
  record Verdict(Mode mode, Set<Finding> findings, List<Exchange> exchanges, List<Run> runs) {

    boolean breaksPromise() {
      return findings.stream().anyMatch(finding -> finding.breaksPromiseOf(mode));
    }
  }
}
