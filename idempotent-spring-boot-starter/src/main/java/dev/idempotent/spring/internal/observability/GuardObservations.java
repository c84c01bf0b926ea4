package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Consumer;

/**
 * Makes a span of each call, from its claim to its outcome. It opens no scope, since a call may end
 * on another thread than it began.
 */
public final class GuardObservations implements GuardListener {

  private final ObservationRegistry registry;
  private final Labels labels = new Labels();

  public GuardObservations(ObservationRegistry registry) {
    this.registry = registry;
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    Observation observation = Observation.createNotStarted("idempotent.guard", registry);
    if (observation.isNoop()) {
      return outcome -> {};
    }
    String operation = labels.operation(call.operation().name());
    observation
        .contextualName("idempotent " + operation)
        .lowCardinalityKeyValue(Labels.OPERATION, operation)
        .start();
    return outcome ->
        observation.lowCardinalityKeyValue(Labels.OUTCOME, Labels.outcome(outcome)).stop();
  }
}
