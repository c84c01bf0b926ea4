package dev.idempotent.spring.internal.observability;

import static dev.idempotent.spring.internal.observability.Payments.SUCCEED;
import static dev.idempotent.spring.internal.observability.Payments.TIME_OUT;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class MetersTest {

  @AutoClose private static final ConfigurableApplicationContext app = measured().start();

  private final Payments payments = app.getBean(Payments.class);
  private final MeterRegistry meters = app.getBean(MeterRegistry.class);

  private static TestApp measured() {
    return TestApp.of(Payments.class, Spans.class, Stepwise.class)
        .withJdbc()
        .with("Metrics", "CompositeMeterRegistry", "PrometheusMetricsExport", "Observation");
  }

  @Test
  void callsAreCountedByOperationAndOutcomeAndNoKeyIsATag() {
    List<String> outcomes =
        List.of("completed", "duplicate_request", "released", "abandoned", "outcome_unknown");
    List<Double> expected = outcomes.stream().map(outcome -> calls(outcome) + 1).toList();

    payments.pay("secret-1", SUCCEED);
    assertRefused("duplicate_request", () -> payments.pay("secret-1", SUCCEED));
    assertThatRuntimeException().isThrownBy(() -> payments.pay("secret-2", List.of()::clear));
    assertThatRuntimeException().isThrownBy(() -> payments.pay("secret-3", TIME_OUT));
    assertRefused("outcome_unknown", () -> payments.pay("secret-3", SUCCEED));

    assertThat(outcomes.stream().map(this::calls)).isEqualTo(expected);
    await()
        .until(
            () ->
                meters.get("idempotent.store.latency").tag("command", "claim").timer().count()
                    >= 5);
    assertThat(scrape()).doesNotContain("secret");
  }

  @Test
  void aRunningCallIsGaugedAndTheLossOfItsKeyCounted() {
    Gate gate = new Gate();
    CompletableFuture<Void> call = gate.holding(() -> payments.pay("lost", gate::pass));
    assertThat(meters.get("idempotent.claims.running").gauge().value()).isOne();

    app.getBean(Idempotency.class).forget("pay:lost");
    gate.open();
    call.join();

    assertThat(meters.get("idempotent.claims.running").gauge().value()).isZero();
    await()
        .until(
            () -> meters.get("idempotent.claims.lost").tag("operation", "pay").counter().count(),
            count -> count == 1);
  }

  @Test
  void anOperationThatWasNeverCalledHasItsCountersAtZero() {
    assertThat(scrape())
        .contains("idempotent_calls_total{operation=\"shop:refund\",outcome=\"abandoned\"} 0")
        .contains("idempotent_claims_lost_total{operation=\"shop:refund\"} 0");
  }

  @Test
  void anOutageIsCountedAsFailuresAndAsWhatItDidToCalls() {
    try (ConfigurableApplicationContext down =
        measured()
            .withRedis(Ports.HOST, Ports.free())
            .properties(
                "idempotent.store-timeout=200ms",
                "idempotent.operations.pay.on-store-failure=proceed")
            .start()) {
      down.getBean(Payments.class).pay("1", SUCCEED);
      assertRefused("store_unavailable", () -> down.getBean(Payments.class).refund("1"));

      await()
          .untilAsserted(
              () ->
                  assertThat(down.getBean(PrometheusMeterRegistry.class).scrape())
                      .contains("idempotent_store_failures_total{command=\"claim\"} 2")
                      .contains("idempotent_calls_total{operation=\"pay\",outcome=\"unguarded\"} 1")
                      .contains(
                          "_total{operation=\"shop:refund\",outcome=\"store_unavailable\"} 1"));
    }
  }

  @Test
  void namesMadeUpAtRunTimeDoNotMakeTagsWithoutEnd() {
    Labels labels = new Labels();
    for (int i = 0; i < 1000; i++) {
      assertThat(labels.operation("job-" + i)).isEqualTo("job-" + i);
    }

    assertThat(labels.operation("job-1000")).isEqualTo("other");
    assertThat(labels.operation("job-7")).isEqualTo("job-7");
  }

  @Test
  void eachCallIsASpanUnderTheCurrentOne() {
    Observation request =
        Observation.createNotStarted("request", app.getBean(ObservationRegistry.class));

    request.observe(
        () -> {
          payments.pay("traced", SUCCEED);
          assertRefused("duplicate_request", () -> payments.pay("traced", SUCCEED));
        });

    assertThat(app.getBean(Spans.class).stopped)
        .filteredOn(span -> request.equals(span.getParentObservation()))
        .map(span -> span.getContextualName() + " " + span.getAllKeyValues())
        .containsExactly(
            "idempotent pay [keyValue(operation=pay),keyValue(outcome=completed)]",
            "idempotent pay [keyValue(operation=pay),keyValue(outcome=duplicate_request)]");
  }

  @Test
  void theAlertRulesNameOnlySeriesThatAreExported() throws IOException {
    List<String> named =
        Pattern.compile("idempotent_\\w+|(?<=outcome=\"|outcome=~\"|\\||command=\")\\w+")
            .matcher(Files.readString(Path.of("../docs/alerts.yml")))
            .results()
            .map(MatchResult::group)
            .toList();

    assertThat(named).contains("idempotent_claims_lost_total", "outcome_unknown");
    assertThat(scrape().split("\\W+")).containsAll(named);
  }

  @Test
  @Tag("server")
  void theAlertRulesFireOnTroubleAndOnlyThen() {
    assertThat(
            Programs.run(
                Programs.find("promtool", "prometheus"),
                "test",
                "rules",
                "src/test/resources/alerts-test.yml"))
        .contains("SUCCESS");
  }

  private double calls(String outcome) {
    return meters
        .get("idempotent.calls")
        .tags("operation", "pay", "outcome", outcome)
        .counter()
        .count();
  }

  private static String scrape() {
    return app.getBean(PrometheusMeterRegistry.class).scrape();
  }

  static class Spans implements ObservationHandler<Observation.Context> {

    final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();

    @Override
    public void onStop(Observation.Context context) {
      stopped.add(context);
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
      return true;
    }
  }

  static class Stepwise {
    @Idempotent(name = "stepwise", resumable = true)
    public void pay() {}
  }
}
