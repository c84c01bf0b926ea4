package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.ClaimLostEvent;
import dev.idempotent.spring.DuplicateCallEvent;
import dev.idempotent.spring.OutcomeUnknownEvent;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/** Turns what the guard meets into application events, away from the guard's own threads. */
public final class GuardEvents implements GuardListener, SmartLifecycle, AutoCloseable {

  private static final long SHUTDOWN_SECONDS = 5;

  private final ApplicationEventPublisher publisher;

  // Apart, so that a storm of retries cannot crowd out what is told only once.
  private final EventQueue retries;
  private final EventQueue incidents;
  private volatile boolean running;

  public GuardEvents(ApplicationEventPublisher publisher) {
    this.publisher = publisher;
    this.retries = new EventQueue("retry-events", publisher);
    this.incidents = new EventQueue("incident-events", publisher);
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    return outcome -> ended(call.operation().name(), call.key(), outcome);
  }

  private void ended(String operation, String key, Outcome outcome) {
    switch (outcome) {
      case COMPLETED, RELEASED, UNGUARDED, STORE_UNAVAILABLE -> {}
      case ABANDONED -> incidents.add(new OutcomeUnknownEvent(publisher, operation, key));
      case OUTCOME_UNKNOWN -> retries.add(new OutcomeUnknownEvent(publisher, operation, key));
      default ->
          retries.add(new DuplicateCallEvent(publisher, operation, key, Labels.outcome(outcome)));
    }
  }

  @Override
  public void claimLost(Call call) {
    incidents.add(new ClaimLostEvent(publisher, call.operation().name(), call.key()));
  }

  /** Stops after the guard has settled its calls, and before any listener is destroyed. */
  @Override
  public int getPhase() {
    return 0;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Start-up does not wait for listeners.
  public void start() {
    running = true;
    flush();
  }

  @Override
  public void stop() {
    running = false;
    flush().completeOnTimeout(null, SHUTDOWN_SECONDS, TimeUnit.SECONDS).join();
  }

  private CompletableFuture<Void> flush() {
    return CompletableFuture.allOf(retries.flush(), incidents.flush());
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void close() {
    retries.close();
    incidents.close();
  }
}
