package dev.idempotent.benchmarks;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.servers.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;

/** Runs the named parts, or all, and prints their figures as Markdown tables. */
public final class Report {

  private static final List<String> PARTS =
      List.of(
          "speed",
          "peers",
          "clients",
          "tenfold",
          "http",
          "durable",
          "size",
          "growth",
          "operations",
          "payment",
          "batch",
          "fingerprint",
          "header");

  private Report() {}

  public static void main(String[] args) throws Exception {
    List<String> parts = args.length == 0 ? PARTS : List.of(args);
    if (!PARTS.containsAll(parts)) {
      System.err.println("Unknown part in " + parts + "; the parts are " + PARTS);
      System.exit(2);
    }
    try {
      for (String part : parts) {
        switch (part) {
          case "speed" -> speed();
          case "peers" -> peers();
          case "clients" -> clients();
          case "tenfold" -> tenfold();
          case "http" -> http();
          case "durable" -> durable();
          case "size" -> size();
          case "operations" -> PaymentReport.growth();
          case "payment" -> PaymentReport.speed();
          case "batch" -> BatchReport.speed();
          case "fingerprint" -> FingerprintReport.speed();
          case "header" -> HeaderReport.speed();
          default -> growth();
        }
      }
    } finally {
      Rig.APP.close();
      Rig.REDIS.close();
    }
    System.exit(0);
  }

  private static void speed() throws Exception {
    head("Call", "Threads", "Calls/s", "Share of bare", "Bytes allocated");
    for (int threads : List.of(1, 64)) {
      compare(threads, "bare", "ours", "claimAlone", "replayFirst", "claimAndComplete");
      compare(threads, "bareDuplicate", "oursDuplicate", "replayRetry");
    }
  }

  private static void peers() throws Exception {
    head("Call", "Threads", "Calls/s", "Share of bare", "Bytes allocated");
    for (int threads : List.of(1, 64)) {
      compare(threads, "bare", "handWritten", "pig4cloud");
    }
  }

  private static void clients() throws Exception {
    head("Call", "Threads", "Calls/s", "Share of that client's bare loop", "Bytes allocated");
    compare(64, "jedisBare", "jedisOurs");
    compare(64, "clusterBare", "clusterOurs", "clusterStoreAlone");

    head("On three masters", "µs of their CPU for each call", "used_memory for each key");
    List<RedisServer> masters = ClientRig.CLUSTER.get().masters();
    Rig.reset();
    double cpu = sum(masters, "used_cpu_sys", "used_cpu_user");
    double memory = sum(masters, "used_memory");
    for (int turn = 0; turn < 10; turn++) {
      Rounds.once(Mode.Throughput, 64, "clusterOurs");
    }
    ClientRig.CLUSTER.get().guard().drain(Duration.ZERO);
    long keys = masters.stream().mapToLong(master -> Long.parseLong(master.cli("DBSIZE"))).sum();
    row(
        keys + " calls",
        Math.round(1e6 * (sum(masters, "used_cpu_sys", "used_cpu_user") - cpu) / (double) keys),
        Math.round((sum(masters, "used_memory") - memory) / (double) keys));
  }

  private static void tenfold() throws Exception {
    head("Call", "Threads", "Calls/s", "Share of its baseline", "Bytes allocated");
    compare(10, "bare", "ours");
    compare(640, "bare", "ours", "replayFirst");
    compare(640, "bareDuplicate", "oursDuplicate");
    compare(640, "transaction", "durable");
    compare(640, "jedisBare", "jedisOurs");
    compare(640, "clusterBare", "clusterOurs");
  }

  private static void durable() throws Exception {
    head("Call", "Threads", "Calls/s", "Share of a plain transaction", "Bytes allocated");
    for (int threads : List.of(1, 64)) {
      compare(threads, "transaction", "durable", "claimAndRow");
    }
  }

  /** The first benchmark is the baseline. */
  private static void compare(int threads, String... benchmarks) throws Exception {
    Rounds rounds = Rounds.of(Mode.Throughput, threads, benchmarks);
    for (String benchmark : benchmarks) {
      row(
          benchmark,
          threads,
          Math.round(rounds.score(benchmark)),
          rounds.share(benchmark, benchmarks[0]),
          Math.round(rounds.bytesPerCall(benchmark)));
    }
  }

  private static void http() throws Exception {
    head("Request", "p50, µs", "p99, µs");
    Rounds rounds = Rounds.of(Mode.SampleTime, 1, "httpUnguarded", "httpGuarded");
    for (String benchmark : List.of("httpUnguarded", "httpGuarded")) {
      row(
          benchmark,
          Math.round(rounds.percentile(benchmark, 50)),
          Math.round(rounds.percentile(benchmark, 99)));
    }
  }

  private static void size() throws Exception {
    head("Call", "MEMORY USAGE of a key", "used_memory for each key");
    Calls calls = new Calls();
    calls.takeOneKey();
    Map<String, Runnable> contenders =
        new TreeMap<>(
            Map.of(
                "bare",
                calls::bare,
                "handWritten",
                calls::handWritten,
                "pig4cloud",
                calls::pig4cloud,
                "ours",
                calls::ours,
                "replayFirst",
                calls::replayFirst));
    int keys = 30_000;
    for (var contender : contenders.entrySet()) {
      Rig.reset();
      long before = redisInfo("used_memory");
      IntStream.range(0, keys).forEach(i -> contender.getValue().run());
      Rig.GUARD.drain(Duration.ZERO);
      long used = redisInfo("used_memory") - before;
      // pig4cloud keeps all its entries in a few keys.
      boolean keyEach = Long.parseLong(Rig.REDIS.cli("DBSIZE")) >= keys;
      row(
          contender.getKey(),
          keyEach ? Rig.REDIS.cli("MEMORY", "USAGE", Rig.REDIS.cli("RANDOMKEY")) : "-",
          used / keys);
    }
    head("Call", "µs of Redis CPU for each call, 64 threads");
    for (String benchmark : List.of("bare", "ours", "replayFirst")) {
      Rig.reset();
      double before = redisCpuSeconds();
      Rounds.once(Mode.Throughput, 64, benchmark);
      Rig.GUARD.drain(Duration.ZERO);
      row(
          benchmark,
          String.format(
              Locale.ROOT,
              "%.1f",
              1e6 * (redisCpuSeconds() - before) / Long.parseLong(Rig.REDIS.cli("DBSIZE"))));
    }
  }

  private static void growth() throws Exception {
    for (int threads : List.of(4, 64)) {
      Rounds.warmUp(Mode.Throughput, threads, List.of("ours", "bare"));
    }
    head("With", "Share of bare, 64 threads");
    for (int keys : List.of(100_000, 1_000_000)) {
      Rig.reset();
      for (int stored = 0; stored < keys; stored += 10_000) {
        claim(10_000).stream()
            .map(claim -> claim.end(Ending.returned(null)))
            .toList()
            .forEach(CompletableFuture::join);
      }
      row(keys + " keys stored", shareAsItIs());
    }
    for (int running : List.of(1_000, 10_000)) {
      Rig.reset();
      List<Claim> claims = claim(running);
      row(running + " calls running", shareAsItIs());
      claims.stream()
          .map(claim -> claim.end(Ending.NEVER_STARTED))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  /** Leaves Redis as it is between the rounds, so their own keys add to those it has. */
  private static String shareAsItIs() throws Exception {
    double[] shares = new double[5];
    for (int i = 0; i < shares.length; i++) {
      shares[i] =
          Rounds.score(Rounds.once(Mode.Throughput, 64, "ours"))
              / Rounds.score(Rounds.once(Mode.Throughput, 64, "bare"));
    }
    return Rounds.spread(shares);
  }

  private static List<Claim> claim(int count) {
    Operation operation = Operation.builder("held", Rig.TTL).build();
    return Stream.generate(
            () ->
                Rig.GUARD.admit(
                    new Call(operation, "idem:held:" + Rig.freshOrder().no(), code -> "")))
        .limit(count)
        .toList()
        .stream()
        .map(admission -> (Claim) admission.join())
        .toList();
  }

  private static double redisCpuSeconds() {
    return sum(List.of(Rig.REDIS), "used_cpu_sys", "used_cpu_user");
  }

  private static long redisInfo(String name) {
    return (long) info(Rig.REDIS, name);
  }

  private static double sum(List<RedisServer> servers, String... names) {
    return servers.stream()
        .flatMapToDouble(server -> Stream.of(names).mapToDouble(name -> info(server, name)))
        .sum();
  }

  private static double info(RedisServer server, String name) {
    return Double.parseDouble(
        server
            .cli("INFO")
            .lines()
            .filter(line -> line.startsWith(name + ":"))
            .findFirst()
            .orElseThrow()
            .substring(name.length() + 1));
  }

  static void head(Object... titles) {
    System.out.println();
    row(titles);
    row(Collections.nCopies(titles.length, "---").toArray());
  }

  static void row(Object... cells) {
    System.out.println(
        Arrays.stream(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
  }
}
