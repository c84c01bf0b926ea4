package dev.idempotent.spring.internal.steps;

import dev.idempotent.spring.internal.jdbc.Operations;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Shows each operation's unfinished calls. The database is asked when the gauges are read. */
@ConditionalOnClass(MeterRegistry.class)
final class UnfinishedMeters implements ApplicationListener<ContextRefreshedEvent> {
  private final ObjectProvider<MeterRegistry> registries;
  private final Resumables resumables;

  UnfinishedMeters(ObjectProvider<MeterRegistry> registries, Resumables resumables) {
    this.registries = registries;
    this.resumables = resumables;
  }

  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    registries.ifUnique(
        registry ->
            resumables
                .byName()
                .forEach(
                    (name, resumable) -> {
                      Gauge.builder(
                              "idempotent.operations.unfinished",
                              () -> read(resumable, Operations.Unfinished::count))
                          .description(
                              "Resumable calls that have begun and not finished, on all instances")
                          .tag("operation", name)
                          .register(registry);
                      TimeGauge.builder(
                              "idempotent.operations.unfinished.age",
                              () -> read(resumable, all -> all.oldest().toMillis()),
                              TimeUnit.MILLISECONDS)
                          .description("Time since the oldest of them began")
                          .tag("operation", name)
                          .register(registry);
                    }));
  }

  private double read(Resumable resumable, ToLongFunction<Operations.Unfinished> part) {
    return resumables
        .recordsOf(resumable)
        .unfinished()
        .handle((all, failure) -> failure == null ? part.applyAsLong(all) : Double.NaN)
        .join();
  }
}
