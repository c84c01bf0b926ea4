package dev.idempotent.benchmarks;

import static java.util.Objects.requireNonNull;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.BenchmarkResultMetaData;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs benchmarks in turns within this JVM, since single rounds vary far more than their ratios.
 */
final class Rounds {

  static final int COUNT = Integer.getInteger("rounds", 9);
  private static final int MAX_WARM_UP = 12;
  private static final Set<String> WARM = new HashSet<>();

  private final Map<String, List<RunResult>> results = new HashMap<>();

  /** Each round starts with the next benchmark, so that none always follows the same other. */
  static Rounds of(Mode mode, int threads, String... benchmarks) throws Exception {
    Rounds rounds = new Rounds();
    List<String> order = new ArrayList<>(List.of(benchmarks));
    // Beside 64 busy threads the compiler would hardly get its turn.
    warmUp(mode, 4, order.stream().filter(WARM::add).toList());
    warmUp(mode, threads, order);
    for (int round = 0; round < COUNT; round++) {
      for (String benchmark : order) {
        Rig.reset();
        rounds
            .results
            .computeIfAbsent(benchmark, name -> new ArrayList<>())
            .add(once(mode, threads, benchmark));
      }
      Collections.rotate(order, 1);
    }
    return rounds;
  }

  /** Runs each benchmark until the compiler works for less than a tenth of a round. */
  static void warmUp(Mode mode, int threads, List<String> benchmarks) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (String benchmark : benchmarks) {
      long compiling = Long.MAX_VALUE;
      for (int round = 0; round < MAX_WARM_UP && compiling > 100; round++) {
        Rig.reset();
        long before = compiler.getTotalCompilationTime();
        once(mode, threads, benchmark);
        compiling = compiler.getTotalCompilationTime() - before;
      }
    }
  }

  static RunResult once(Mode mode, int threads, String benchmark) throws Exception {
    return new Runner(
            new OptionsBuilder()
                .include("Calls\\." + benchmark + "$")
                .mode(mode)
                .timeUnit(mode == Mode.Throughput ? TimeUnit.SECONDS : TimeUnit.MICROSECONDS)
                .threads(threads)
                .forks(0)
                .warmupIterations(0)
                .measurementIterations(1)
                .measurementTime(TimeValue.seconds(1))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build())
        .runSingle();
  }

  double score(String benchmark) {
    return medianOf(benchmark, Rounds::score);
  }

  double percentile(String benchmark, double rank) {
    return medianOf(
        benchmark, result -> result.getPrimaryResult().getStatistics().getPercentile(rank));
  }

  /** Counts what all threads allocate, the client's and the timer's too. */
  double bytesPerCall(String benchmark) {
    return medianOf(
        benchmark,
        result ->
            requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore());
  }

  /** Returns the median of the rounds' ratios, with their quartiles. */
  String share(String benchmark, String baseline) {
    return spread(
        IntStream.range(0, COUNT)
            .mapToDouble(i -> score(runs(benchmark).get(i)) / score(runs(baseline).get(i)))
            .toArray());
  }

  static String spread(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    int last = sorted.length - 1;
    return String.format(
        Locale.ROOT,
        "%.2f (%.2f to %.2f)",
        sorted[last / 2],
        sorted[last / 4],
        sorted[last - last / 4]);
  }

  /** JMH adds up each thread's own rate, which flatters a pool that lets some threads starve. */
  static double score(RunResult result) {
    if (result.getParams().getMode() != Mode.Throughput) {
      return result.getPrimaryResult().getScore();
    }
    BenchmarkResultMetaData run = result.getBenchmarkResults().iterator().next().getMetadata();
    return 1000.0
        * (double) run.getMeasurementOps()
        / (double) (run.getStopTime() - run.getMeasurementTime());
  }

  private double medianOf(String benchmark, ToDoubleFunction<RunResult> figure) {
    return runs(benchmark).stream().mapToDouble(figure).sorted().toArray()[(COUNT - 1) / 2];
  }

  private List<RunResult> runs(String benchmark) {
    return requireNonNull(results.get(benchmark));
  }
}
