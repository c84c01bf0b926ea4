package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Patience.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.DuplicateCallEvent;
import dev.idempotent.spring.ResultCodec;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import reactor.core.publisher.Mono;

/** The caller, the meters and the event agree about a stored result that cannot be read. */
@ExtendWith(NamedCases.class)
class UnreadableResultTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.plain(Quotes.class, Unreadable.class, Duplicates.class, SimpleMeterRegistry.class)
          .start();

  private final Quotes quotes = app.getBean(Quotes.class);
  private final String id = Runs.newId();

  @ParameterizedTest
  @ValueSource(strings = {"value", "future", "callable", "mono"})
  void allSayResultUnavailable(String operation) {
    assertThat(call(operation)).isEqualTo(Fate.ACCEPTED);

    assertThat(call(operation)).isEqualTo("result_unavailable");

    Map<String, String> events = app.getBean(Duplicates.class).outcomes;
    soon(
        () ->
            events.containsKey(operation)
                && calls(operation, "result_unavailable") + calls(operation, "replayed") > 0);
    assertSoftly(
        softly -> {
          softly.assertThat(events.get(operation)).as("the event").isEqualTo("result_unavailable");
          softly.assertThat(calls(operation, "result_unavailable")).as("refusals counted").isOne();
          softly.assertThat(calls(operation, "replayed")).as("replays counted").isZero();
        });
  }

  private String call(String operation) {
    return switch (operation) {
      case "value" -> Fate.answerTo(() -> quotes.value(id));
      case "future" -> Fate.answerTo(() -> quotes.future(id).join());
      case "callable" -> Fate.answerTo(() -> quotes.callable(id).call());
      default -> Fate.answerTo(() -> quotes.mono(id).toFuture().join());
    };
  }

  private static double calls(String operation, String outcome) {
    return app
        .getBean(MeterRegistry.class)
        .find("idempotent.calls")
        .tags("operation", operation, "outcome", outcome)
        .counters()
        .stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  static class Quotes {

    @Idempotent(name = "value", key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public String value(String id) {
      return "quote";
    }

    @Idempotent(name = "future", key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public CompletableFuture<String> future(String id) {
      return CompletableFuture.completedFuture("quote");
    }

    @Idempotent(name = "callable", key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public Callable<String> callable(String id) {
      return () -> "quote";
    }

    @Idempotent(name = "mono", key = "#id", onDuplicate = OnDuplicate.REPLAY)
    public Mono<String> mono(String id) {
      return Mono.just("quote");
    }
  }

  /** As after a deployment that has changed the result's class. */
  static class Unreadable implements ResultCodec {
    @Override
    public byte[] encode(Object value, Type type) {
      return new byte[] {1};
    }

    @Override
    public Object decode(byte[] stored, Type type) throws IOException {
      throw new IOException("Not a quote");
    }
  }

  static class Duplicates {

    final Map<String, String> outcomes = new ConcurrentHashMap<>();

    @EventListener
    void on(DuplicateCallEvent event) {
      outcomes.put(event.getOperation(), event.getOutcome());
    }
  }
}
