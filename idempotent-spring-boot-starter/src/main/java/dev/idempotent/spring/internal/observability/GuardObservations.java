package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Consumer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;

/**
 * Makes a span of each call, from its claim to its outcome. It opens no scope, since a call may end
 * on another thread than it began.
 */
@ConditionalOnClass(ObservationRegistry.class)
@ConditionalOnSingleCandidate(ObservationRegistry.class)
final class GuardObservations implements GuardListener.OfEveryCall {

  private final ObservationRegistry registry;
  private final Labels labels = new Labels();

  GuardObservations(ObservationRegistry registry) {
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
    return outcome -> observation.lowCardinalityKeyValue(Labels.OUTCOME, outcome.label()).stop();
  }
}
