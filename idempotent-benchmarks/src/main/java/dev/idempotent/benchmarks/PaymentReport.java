package dev.idempotent.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.List;
import org.openjdk.jmh.annotations.Mode;
import org.springframework.jdbc.core.JdbcTemplate;

/** The figures of resumable operations. */
final class PaymentReport {
  private static final JdbcTemplate SQL = Rig.APP.getBean(JdbcTemplate.class);

  private PaymentReport() {}

  static void speed() throws Exception {
    Report.head("Payment", "Threads", "Payments/s", "Share of bare", "Times DBOS");
    for (int threads : List.of(1, 64)) {
      String[] all = {"paymentBare", "paymentDbos", "paymentByHand", "paymentResumable"};
      Rounds rounds = Rounds.of(Mode.Throughput, threads, all);
      for (String benchmark : all) {
        Report.row(
            benchmark,
            threads,
            Math.round(rounds.score(benchmark)),
            rounds.share(benchmark, all[0]),
            rounds.share(benchmark, all[1]));
      }
    }
  }

  static void growth() throws Exception {
    Report.head(
        "Finished operations added",
        "Share of bare, 1 thread",
        "µs to look for due recoveries",
        "Heap, MB");
    SQL.execute("truncate idempotent_step, idempotent_operation");
    for (int added : List.of(0, 1_000_000)) {
      addFinished(added);
      String share =
          Rounds.of(Mode.Throughput, 1, "paymentBare", "paymentResumable")
              .share("paymentResumable", "paymentBare");
      double pass = Rounds.of(Mode.AverageTime, 1, "dueRecoveries").score("dueRecoveries");
      System.gc();
      Report.row(
          added,
          share,
          Math.round(pass),
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20);
    }
  }

  private static void addFinished(int count) {
    SQL.update(
        "insert into idempotent_operation select 'o:' || md5(n::text), 1, 'idem:pay:' || n, 'pay', 'A', '', '', 0, 0, 9e12::bigint + n, 9e12::bigint + n from generate_series(1, ?) n",
        count);
    SQL.update(
        "insert into idempotent_step select 'o:' || md5(n::text), step, 'step' || step, '', '1N' from generate_series(1, ?) n, generate_series(0, 2) step",
        count);
    SQL.execute("vacuum analyze");
  }
}
