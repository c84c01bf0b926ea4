package dev.idempotent.sample.card;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/**
 * Stands in for another company's API. It charges once for each key, and no rollback of the shop's
 * undoes that. It declines more than 100.00.
 */
@Component
public class Provider {
  public record Line(String key, String userId, long amount, Charge charge) {}

  private static final long LIMIT = 10_000;

  private final Map<String, Line> ledger = new LinkedHashMap<>();

  public synchronized Charge charge(String key, Payment payment) {
    var charge = new Charge("ch_" + (ledger.size() + 1), payment.amount() <= LIMIT);
    return ledger
        .computeIfAbsent(key, first -> new Line(key, payment.userId(), payment.amount(), charge))
        .charge();
  }

  public synchronized List<Line> ledgerOf(String userId) {
    return ledger.values().stream().filter(line -> line.userId().equals(userId)).toList();
  }
}
