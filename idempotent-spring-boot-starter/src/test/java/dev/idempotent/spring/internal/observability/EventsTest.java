package dev.idempotent.spring.internal.observability;

import static dev.idempotent.spring.internal.observability.Payments.SUCCEED;
import static dev.idempotent.spring.internal.observability.Payments.TIME_OUT;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotency;
import dev.idempotent.spring.ClaimLostEvent;
import dev.idempotent.spring.DuplicateCallEvent;
import dev.idempotent.spring.IdempotencyEvent;
import dev.idempotent.spring.OutcomeUnknownEvent;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;

@ExtendWith(OutputCaptureExtension.class)
class EventsTest {

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @AutoClose private ConfigurableApplicationContext app;
  private Payments payments;
  private Heard heard;

  private void start(String store) {
    app =
        TestApp.of(Payments.class, Heard.class, Reconciliation.class)
            .properties("idempotent.store=" + store, "logging.level.dev.idempotent=info")
            .start();
    payments = app.getBean(Payments.class);
    heard = app.getBean(Heard.class);
  }

  @Test
  @Tag("server")
  void duplicatesLostClaimsAndUnknownOutcomesReachListenersThatMayUseTheGuard() {
    start("redis");
    String prefix = TestApp.prefix(app);
    // On Lettuce's or the timer's thread this would wait for itself.
    heard.action = event -> app.getBean(Idempotency.class).forget("other");

    payments.pay("1", SUCCEED);
    assertRefused("duplicate_request", () -> payments.pay("1", SUCCEED));
    payments.pay("2", () -> app.getBean(Idempotency.class).forget("pay:2"));
    assertThatRuntimeException().isThrownBy(() -> payments.pay("3", TIME_OUT));
    assertRefused("outcome_unknown", () -> payments.pay("3", SUCCEED));

    await().atMost(PATIENCE).until(() -> heard.events.size() == 4);
    app.stop();
    assertThat(heard.events)
        .allMatch(event -> event.getOperation().equals("pay"))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "DuplicateCallEvent[" + prefix + "pay:1]",
            "ClaimLostEvent[" + prefix + "pay:2]",
            "OutcomeUnknownEvent[" + prefix + "pay:3]",
            "OutcomeUnknownEvent[" + prefix + "pay:3]");
    assertThat(heard.events)
        .anyMatch(
            event ->
                event instanceof DuplicateCallEvent duplicate
                    && duplicate.getOutcome().equals("duplicate_request"));
    assertThat(app.getBean(Reconciliation.class).toCheck)
        .containsOnly(prefix + "pay:2", prefix + "pay:3");
  }

  @Test
  void aRetryStormFloodsNeitherLogNorHeapAndCrowdsOutNoIncident(CapturedOutput log) {
    start("memory");
    Gate slowListener = new Gate();
    heard.action =
        event -> {
          if (event instanceof DuplicateCallEvent) {
            slowListener.pass();
          }
        };
    Idempotency idempotency = app.getBean(Idempotency.class);
    idempotency.checkAndMark("storm", Duration.ofHours(1));
    idempotency.checkAndMark("storm", Duration.ofHours(1));
    slowListener.awaitArrival();

    for (int i = 0; i < GuardEvents.CAPACITY + 500; i++) {
      idempotency.checkAndMark("storm", Duration.ofHours(1));
    }
    assertThatRuntimeException().isThrownBy(() -> payments.pay("1", TIME_OUT));

    slowListener.open();
    await().atMost(PATIENCE).until(() -> heard.events.size() == GuardEvents.CAPACITY + 2);
    // Only the event that the listener was busy with comes before the incident.
    assertThat(heard.events).element(1).isInstanceOf(OutcomeUnknownEvent.class);
    assertThat(log).contains("Dropped 500 events", "Outcome unknown");
    assertThat(log.getAll().lines().filter(line -> line.contains("Duplicate (")))
        .hasSizeBetween(10, 70);
  }

  @Test
  void aFailingListenerHarmsNeitherTheCallNorLaterEventsAndShutdownDeliversThem(
      CapturedOutput log) {
    start("memory");
    heard.action =
        event -> {
          if (event.getKey().endsWith("bad")) {
            throw new IllegalStateException("broken listener");
          }
        };

    for (String id : List.of("bad", "good")) {
      payments.pay(id, SUCCEED);
      assertRefused("duplicate_request", () -> payments.pay(id, SUCCEED));
    }
    app.close();

    assertThat(heard.events).singleElement().matches(event -> event.getKey().endsWith("good"));
    assertThat(log).contains("broken listener");
  }

  static class Heard {

    final Queue<IdempotencyEvent> events = new ConcurrentLinkedQueue<>();
    volatile Consumer<IdempotencyEvent> action = event -> {};

    @EventListener
    void on(IdempotencyEvent event) {
      action.accept(event);
      events.add(event);
    }
  }

  static class Reconciliation {

    final Queue<String> toCheck = new ConcurrentLinkedQueue<>();

    @EventListener({OutcomeUnknownEvent.class, ClaimLostEvent.class})
    void needsChecking(IdempotencyEvent event) {
      toCheck.add(event.getKey());
    }
  }
}
