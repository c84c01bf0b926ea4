package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.IdempotentRecovery;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.testing.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.core.JdbcTemplate;

@Tag("server")
@ExtendWith(OutputCaptureExtension.class)
class RecoveryTest {
  private static final Queue<String> RECOVERED = new ConcurrentLinkedQueue<>();
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Provider provider = new Provider();
  private final List<ConfigurableApplicationContext> apps = new ArrayList<>();
  private final String prefix = UUID.randomUUID() + ":";

  @AfterEach
  void stop() {
    apps.forEach(ConfigurableApplicationContext::close);
    provider.close();
    RECOVERED.clear();
  }

  static class Finishing {
    @Autowired Checkout checkout;

    @IdempotentRecovery("pay")
    void recover(IdempotentCall call) {
      String payment = call.resultOf("open", String.class).orElseThrow();
      RECOVERED.add(payment);
      if (payment.startsWith("poison")) {
        throw new IllegalStateException("This one never works");
      }
      checkout.finish(call, payment);
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, redis", "MARIADB, jdbc"})
  void oneOfThreeInstancesFinishesEachPaymentBesideThoseThatAlwaysFail(
      Engine engine, String store, CapturedOutput log) {
    Engine.Db db = engine.newDatabase();
    ConfigurableApplicationContext app =
        start(db, store, Checkout.class, SimpleMeterRegistry.class);
    Checkout checkout = app.getBean(Checkout.class);
    JdbcTemplate sql = app.getBean(JdbcTemplate.class);
    List<String> payments = IntStream.range(0, 30).mapToObj(i -> "p" + i).toList();
    List<SmartLifecycle> recoveries =
        IntStream.range(0, 3)
            .mapToObj(i -> start(db, store, Checkout.class, Finishing.class))
            .map(each -> each.getBean(Recoveries.class))
            .map(SmartLifecycle.class::cast)
            .toList();
    recoveries.forEach(SmartLifecycle::stop);
    IntStream.range(0, 20)
        .forEach(i -> Checkout.cutAt("before charge", () -> checkout.pay("poison" + i, 5)));
    payments.forEach(
        payment -> Checkout.cutAt("after the provider", () -> checkout.pay(payment, 5)));
    MeterRegistry meters = app.getBean(MeterRegistry.class);
    assertThat(
            meters.get("idempotent.operations.unfinished").tag("operation", "pay").gauge().value())
        .isEqualTo(50);

    recoveries.forEach(SmartLifecycle::start);
    await().atMost(PATIENCE).until(() -> Checkout.unfinished(sql) == 20);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                sql.queryForObject(
                        "SELECT MIN(failures) FROM idempotent_operation WHERE state = 'U'",
                        Integer.class)
                    >= 2);

    assertThat(RECOVERED).containsOnlyOnceElementsOf(payments);
    assertThat(log.getAll().lines().filter(line -> line.contains("The recovery of")).count())
        .isBetween(1L, 3L);
    assertThat(
            meters
                .get("idempotent.operations.unfinished.age")
                .timeGauge()
                .value(TimeUnit.MILLISECONDS))
        .isGreaterThan(300);
    for (String payment : payments) {
      Checkout.assertPaidOnce(sql, provider, payment);
      Checkout.Receipt late = Checkout.retry(() -> checkout.pay(payment, 5));
      assertThat(
              sql.queryForObject(
                  "SELECT charge FROM closed WHERE payment = ?", String.class, payment))
          .isEqualTo(late.charge());
      Checkout.assertPaidOnce(sql, provider, payment);
    }
  }

  @Test
  void itLeavesARunningCallAloneAndFinishesOneWhoseKeyAloneIsDone() {
    ConfigurableApplicationContext app =
        start(Engine.H2.newDatabase(), "redis", Checkout.class, Finishing.class);
    Checkout checkout = app.getBean(Checkout.class);
    JdbcTemplate sql = app.getBean(JdbcTemplate.class);
    Checkout.Receipt receipt =
        Cuts.watching(
            point -> {
              if (point.equals("before close")) {
                await()
                    .atMost(PATIENCE)
                    .until(
                        () ->
                            sql.queryForObject(
                                    "SELECT due_at - started_at FROM idempotent_operation",
                                    Long.class)
                                > 700);
              }
            },
            () -> checkout.pay("slow", 5));

    assertThat(RECOVERED).isEmpty();

    // As if the write that finishes it had been lost.
    sql.update("UPDATE idempotent_operation SET state = 'U', receipt = request, due_at = 0");
    await().atMost(PATIENCE).until(() -> Checkout.unfinished(sql) == 0);

    TestApp.store(app).remove(prefix + "pay:slow").join();
    assertThat(checkout.pay("slow", 5)).isEqualTo(receipt);
    assertThat(RECOVERED).containsExactly("slow");
    Checkout.assertPaidOnce(sql, provider, "slow");
  }

  private ConfigurableApplicationContext start(Engine.Db db, String store, Class<?>... beans) {
    apps.add(build(db, store, beans));
    return apps.get(apps.size() - 1);
  }

  private ConfigurableApplicationContext build(Engine.Db db, String store, Class<?>... beans) {
    return db.app(beans)
        .properties(
            provider.property(),
            "idempotent.store=" + store,
            "idempotent.key-prefix=" + prefix,
            "idempotent.recovery.after=300ms")
        .start();
  }
}
