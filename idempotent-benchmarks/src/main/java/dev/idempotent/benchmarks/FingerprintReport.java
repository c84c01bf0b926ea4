package dev.idempotent.benchmarks;

import java.util.Locale;
import org.openjdk.jmh.annotations.Mode;

/** The figures of {@link FingerprintCalls}. */
final class FingerprintReport {

  private FingerprintReport() {}

  static void speed() throws Exception {
    Report.head("Arguments", "ms for each", "Share of Jackson's speed", "Allocated for each byte");
    compare(1, "jackson1Mb", "arguments1Mb", "hashingAlone1Mb");
    compare(10, "jackson10Mb", "arguments10Mb");
  }

  private static void compare(int megabytes, String... benchmarks) throws Exception {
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
