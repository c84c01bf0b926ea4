package dev.idempotent.benchmarks;

import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.annotations.Mode;

/** The figures of {@link FingerprintCalls}. */
final class FingerprintReport {

  private FingerprintReport() {}

  static void speed() throws Exception {
    Report.head("Arguments", "ms for each", "Share of Jackson's speed", "Allocated for each byte");
    for (int megabytes : List.of(1, 10)) {
      String[] benchmarks = {"jackson" + megabytes + "Mb", "arguments" + megabytes + "Mb"};
      Rounds rounds = Rounds.of(Mode.Throughput, 1, benchmarks);
      for (String benchmark : benchmarks) {
        Report.row(
            benchmark,
            String.format(Locale.ROOT, "%.1f", 1000 / rounds.score(benchmark)),
            rounds.share(benchmark, benchmarks[0]),
            String.format(Locale.ROOT, "%.2f", rounds.bytesPerCall(benchmark) / (megabytes << 20)));
      }
    }
  }
}
