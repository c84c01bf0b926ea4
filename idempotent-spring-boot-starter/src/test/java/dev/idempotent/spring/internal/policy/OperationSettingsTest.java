package dev.idempotent.spring.internal.policy;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.spring.test.IdempotencyClock;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

@ExtendWith(OutputCaptureExtension.class)
class OperationSettingsTest {
  private static final String OPERATIONS = "idempotent.operations.";
  private static final String ORDERS = Orders.class.getName();

  private static ConfigurableApplicationContext app;
  private static Orders orders;
  private static Idempotency idempotency;
  private static List<String> startLog;

  @BeforeAll
  static void start(CapturedOutput log) {
    app =
        TestApp.of(Variables.class, Orders.class, Api.class, RuledApi.Prefixed.class)
            .withClock()
            .with("Jackson")
            .properties(
                OPERATIONS + "place-order.ttl=1m",
                OPERATIONS + "place-order.message=Placed already",
                OPERATIONS + "place-order.required=false",
                OPERATIONS + "quote.on-duplicate=replay",
                OPERATIONS + "quote.wait-for=0",
                OPERATIONS + "quote.shared=perhaps",
                OPERATIONS + "count.enabled=false",
                OPERATIONS + "refund.ttl=2h",
                OPERATIONS + "refund.on-duplicate=skip",
                OPERATIONS + "refunt.ttl=1h",
                OPERATIONS + "refund.leese=1h",
                OPERATIONS + "pay.replayOn[0]=402",
                OPERATIONS + "pay.required=false",
                OPERATIONS + "pay.replay_errors=true",
                OPERATIONS + "[debounce." + ORDERS + ".save].ttl=5",
                OPERATIONS + "[debounce." + ORDERS + ".index].ttl=10m",
                OPERATIONS + "com.example.Mail.send.ttl=1h",
                OPERATIONS + "SendInvoice.ttl=10",
                OPERATIONS + "SendInvoice.message=Sent already",
                OPERATIONS + "export.enabled=false",
                OPERATIONS + "nightly-imprt.ttl=1h",
                "idempotent.htpp.ttl=1h",
                "idempotent.store.timeout=1s")
            .start();
    orders = app.getBean(Orders.class);
    idempotency = app.getBean(Idempotency.class);
    startLog = log.getAll().lines().filter(line -> line.contains("WARN")).toList();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void anEnvironmentVariableNamesAnOperationWithoutItsPunctuationAndWins() {
    assertThat(policy("place").operation().ttl()).isEqualTo(Duration.ofMinutes(10));
    assertThat(policy("place").operation().waitFor()).isEqualTo(Duration.ofSeconds(2));
    assertThat(policy("unnamed").operation().lease()).isEqualTo(Duration.ofSeconds(45));
  }

  @Test
  void settingsOverrideTheAnnotation() {
    orders.place("1");

    assertThat(assertRefused("duplicate_request", () -> orders.place("1")))
        .hasMessageContaining("Placed already");
    assertThat(orders.quote("1")).isEqualTo(orders.quote("1"));
    assertThat(policy("quote").operation().waitFor()).isZero();
    assertThat(orders.count("1")).isNotEqualTo(orders.count("1"));
    assertThat(policy("save").window()).isEqualTo(Duration.ofSeconds(5));
    assertThat(policy("pay"))
        .returns(false, Policy::required)
        .returns(true, Policy::replayErrors)
        .satisfies(pay -> assertThat(pay.replayOn()).containsExactly(402));
  }

  @Test
  void settingsThatDoNotSuitTheirMethodAreLeftOut() {
    orders.refund("1");

    assertRefused("duplicate_request", () -> orders.refund("1"));
    assertThat(policy("refund").operation().ttl()).isEqualTo(Duration.ofHours(2));
    assertThat(policy("index").window()).isEqualTo(Duration.ofMillis(300));
  }

  @Test
  void blocksHaveSettingsToo() {
    IdempotentOperation invoices = idempotency.operation("send-invoice").ttl(Duration.ofDays(1));
    invoices.call("1", () -> 1);

    assertThat(assertRefused("duplicate_request", () -> invoices.call("1", () -> 2)))
        .hasMessageContaining("Sent already");
    app.getBean(IdempotencyClock.class).advance(Duration.ofSeconds(11));
    assertThat(invoices.call("1", () -> 3)).isEqualTo(3);
    for (int run : List.of(1, 2)) {
      assertThat(idempotency.operation("export").call("1", () -> run)).isEqualTo(run);
      assertThat(idempotency.operation("export").runOnce("2", () -> {})).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "operations.refunt has no effect, The nearest is refund.",
    "operations.refund.leese is no known, The nearest is idempotent.operations.refund.lease",
    "idempotent.htpp.ttl is no known, The nearest is idempotent.http.ttl",
    "idempotent.store.timeout is no known, The nearest is idempotent.store-timeout",
    "operations.com.example.mail.send.ttl is no known, operations[com.example.Mail.send].ttl",
    "operations.send.mail.ttl is no known, The nearest is idempotent.operations.sendmail.ttl",
    "sets [required] to no effect, takes only",
    "operations.quote.shared has no effect, perhaps",
    "operations.refund does not suit, SKIP has no int to return",
    "Orders.index does not suit, from 1 ms to 1 minute",
    "Orders.tick() is @Scheduled, ShedLock"
  })
  void aMistakeGetsOneWarningWithTheFix(String mistake, String fix) {
    assertThat(startLog)
        .filteredOn(line -> line.contains(mistake))
        .singleElement()
        .asString()
        .contains(fix);
  }

  @Test
  void nothingElseGetsAWarning() {
    assertThat(startLog).filteredOn(line -> line.contains("idempotent.operations")).hasSize(8);
    assertThat(startLog).filteredOn(line -> line.contains("no known setting")).hasSize(5);
  }

  @Test
  void aMisspeltNameOfABlockIsReportedWhenTheBlockFirstRuns(CapturedOutput log) {
    assertThat(startLog).noneMatch(line -> line.contains("nightly"));
    idempotency.operation("nightly-import").runOnce("1", () -> {});
    idempotency.operation("nightly-import").runOnce("2", () -> {});

    assertThat(log).containsOnlyOnce("The nearest is nightly-import.");
  }

  @Test
  void withoutBlocksEveryUnknownNameIsReportedAtOnce(CapturedOutput log) {
    TestApp.of(Api.class).withClock().properties(OPERATIONS + "payment.ttl=1h").start().close();

    assertThat(log)
        .containsOnlyOnce("operations.payment has no effect")
        .contains("nearest is pay.");
  }

  @Test
  void withoutRulesAControllerGetsNoProxy() {
    assertThat(AopUtils.isAopProxy(app.getBean(RuledApi.Prefixed.class))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "replay-on=200, 'idempotent.http.rules[0]: replayOn takes error statuses'",
    "ttl=0, 'idempotent.http.rules[0]: ttl must be positive'",
    "methods=PSOT, idempotent.http.rules[0].methods",
    "keep-on=java.lang.String, keep-on takes exceptions",
    "exclude=/{id, the bad pattern /{id"
  })
  void aBadValueInARuleStopsTheStartAndIsNamed(String setting, String cause) {
    assertThatThrownBy(
            TestApp.of(RuledApi.Prefixed.class, RequestMappingHandlerMapping.class)
                    .withClock()
                    .properties(
                        "idempotent.http.rules[0].paths=/**", "idempotent.http.rules[0]." + setting)
                ::start)
        .hasStackTraceContaining(cause);
  }

  @Test
  void theRecipeRunsEachTickOnceOnTwoInstances() {
    List<Instant> sent = new ArrayList<>();
    for (String time : List.of("09:59:59.998", "10:00:03", "11:00:00", "11:00:00.2")) {
      Clock clock = Clock.fixed(Instant.parse("2030-01-01T" + time + "Z"), ZoneOffset.UTC);
      new Reports(idempotency, clock, sent).sendReport();
    }

    assertThat(sent)
        .map(Instant::toString)
        .containsExactly("2030-01-01T10:00:00Z", "2030-01-01T11:00:00Z");
  }

  private static Policy policy(String method) {
    return app.getBean(Policies.class)
        .all()
        .filter(policy -> policy.method().method().getName().equals(method))
        .findFirst()
        .orElseThrow();
  }

  static class Variables {
    @Bean
    static BeanFactoryPostProcessor variables(ConfigurableEnvironment environment) {
      Map<String, Object> variables =
          Map.of(
              "IDEMPOTENT_OPERATIONS_PLACEORDER_TTL",
              "600",
              "IDEMPOTENT_OPERATIONS_PLACEORDER_WAIT_FOR",
              "2",
              "IDEMPOTENT_OPERATIONS_SEND_MAIL_TTL",
              "1h",
              "IDEMPOTENT_ON_STORE_FAILURE",
              "reject",
              "IDEMPOTENT_OPERATIONS_"
                  + Spelling.relaxed(ORDERS + ".unnamed").toUpperCase(Locale.ROOT)
                  + "_LEASE",
              "45");
      return beans ->
          environment
              .getPropertySources()
              .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
    }
  }

  static class Orders {
    private final AtomicInteger runs = new AtomicInteger();

    /** An application that injects this may run blocks under any name. */
    Orders(Idempotency unused) {}

    @Idempotent(name = "place-order", key = "#id")
    public void place(String id) {}

    @Idempotent(name = "quote", key = "#id", waitFor = "5s")
    public int quote(String id) {
      return runs.incrementAndGet();
    }

    @Idempotent(name = "count", key = "#id")
    public int count(String id) {
      return runs.incrementAndGet();
    }

    @Idempotent(name = "refund", key = "#id")
    public int refund(String id) {
      return runs.incrementAndGet();
    }

    @Idempotent
    public void unnamed() {}

    @Debounce
    public void save() {}

    @Debounce
    public void index() {}

    @Idempotent
    @Scheduled(fixedRate = 15_000)
    public void tick() {}
  }

  @RestController
  static class Api {
    @PostMapping("/pay")
    @IdempotencyKey(name = "pay", replayOn = 410)
    public void pay() {}
  }

  record Reports(Idempotency idempotency, Clock clock, List<Instant> sent) {
    @Scheduled(cron = "0 0 * * * *", zone = "UTC")
    void sendReport() {
      // A timer may fire a moment early.
      Instant tick = clock.instant().plusSeconds(5).truncatedTo(ChronoUnit.HOURS);
      if (idempotency.checkAndMark("report:" + tick, Duration.ofHours(2))) {
        send(tick);
      }
    }

    private void send(Instant tick) {
      sent.add(tick);
    }
  }
}
