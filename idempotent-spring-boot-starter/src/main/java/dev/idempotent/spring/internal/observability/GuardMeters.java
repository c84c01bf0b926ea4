package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.Policies;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Counts what the guard does. No key is ever a tag. */
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnSingleCandidate(MeterRegistry.class)
final class GuardMeters
    implements GuardListener.OfEveryCall, ApplicationListener<ContextRefreshedEvent> {

  private final MeterRegistry registry;
  private final ObjectProvider<Guard> guards;
  private final ObjectProvider<Policies> policies;
  private final Labels labels = new Labels();
  private final Map<String, OperationMeters> operations = new ConcurrentHashMap<>();
  private final Map<String, StoreMeters> commands = new ConcurrentHashMap<>();

  /** Takes providers, since the guard is made from its listeners. */
  GuardMeters(
      MeterRegistry registry, ObjectProvider<Guard> guards, ObjectProvider<Policies> policies) {
    this.registry = registry;
    this.guards = guards;
    this.policies = policies;
  }

  /** Starts every counter at zero: a series that is born at 1 shows no increase to alert on. */
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    Gauge.builder("idempotent.claims.running", guards.getObject(), Guard::running)
        .description("Calls that hold a key now")
        .register(registry);
    Gauge.builder("idempotent.waiters", guards.getObject(), Guard::waiting)
        .description("Duplicates that wait for a running call now")
        .register(registry);
    Gauge.builder(
            "idempotent.store.available",
            guards.getObject(),
            guard -> guard.isStoreAvailable() ? 1 : 0)
        .description("0 while the store keeps failing or is overloaded, else 1")
        .register(registry);
    List.of("claim", "update", "find", "remove").forEach(this::ofCommand);
    policies.getObject().all().forEach(policy -> ofOperation(policy.operation().name()));
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    return ofOperation(call.operation().name());
  }

  @Override
  public void claimLost(Call call) {
    ofOperation(call.operation().name()).lost.increment();
  }

  @Override
  public void storeCalled(String command, long nanos, @Nullable Throwable failure) {
    StoreMeters meters = ofCommand(command);
    meters.latency.record(nanos, TimeUnit.NANOSECONDS);
    if (failure != null) {
      meters.failures.increment();
    }
  }

  private OperationMeters ofOperation(String name) {
    OperationMeters known = operations.get(name);
    return known != null
        ? known
        : operations.computeIfAbsent(labels.operation(name), OperationMeters::new);
  }

  private StoreMeters ofCommand(String command) {
    return commands.computeIfAbsent(command, StoreMeters::new);
  }

  private final class OperationMeters implements Consumer<Outcome> {

    final Map<Outcome, Counter> calls = new EnumMap<>(Outcome.class);
    final Counter lost;

    OperationMeters(String operation) {
      for (Outcome outcome : Outcome.values()) {
        calls.put(
            outcome,
            Counter.builder("idempotent.calls")
                .description("Guarded calls, by how they ended")
                .tags(Labels.OPERATION, operation, Labels.OUTCOME, outcome.label())
                .register(registry));
      }
      lost =
          Counter.builder("idempotent.claims.lost")
              .description("Calls whose key was gone before their outcome was stored")
              .tag(Labels.OPERATION, operation)
              .register(registry);
    }

    @Override
    public void accept(Outcome outcome) {
      Objects.requireNonNull(calls.get(outcome)).increment();
    }
  }

  private final class StoreMeters {

    final Timer latency;
    final Counter failures;

    StoreMeters(String command) {
      latency =
          Timer.builder("idempotent.store.latency")
              .description("Time until the store answered, failed or timed out")
              .tag("command", command)
              .register(registry);
      failures =
          Counter.builder("idempotent.store.failures")
              .description("Store commands that failed or timed out")
              .tag("command", command)
              .register(registry);
    }
  }
}
