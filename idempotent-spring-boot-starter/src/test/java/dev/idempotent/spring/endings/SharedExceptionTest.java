package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Runs.newId;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Mono;

/** An exception that is thrown again and again belongs to no one key. */
@ExtendWith(NamedCases.class)
class SharedExceptionTest {

  @SuppressWarnings("StaticAssignmentOfThrowable") // That is the case under test.
  private static final DuplicateRequestException ALREADY_PAID =
      new DuplicateRequestException("Already paid");

  @AutoClose
  private static final ConfigurableApplicationContext app = Apps.plain(Invoices.class).start();

  private final Invoices invoices = app.getBean(Invoices.class);

  @ParameterizedTest
  @ValueSource(strings = {"method", "future", "mono", "block"})
  void aConstantDuplicateRequestExceptionCompletesEveryKeyThatItIsThrownFor(String entry) {
    for (String id : List.of(newId(), newId(), newId())) {
      assertThat(Fate.answerTo(() -> pay(entry, id))).isEqualTo("duplicate_request");

      assertThat(Fate.of(id, () -> pay(entry, id))).isEqualTo(Fate.DONE);
    }
  }

  @Test
  void whenANestedCallThrowsItOnlyTheNestedKeyCompletes() {
    for (String outer : List.of(newId(), newId())) {
      String inner = newId();
      assertRefused("duplicate_request", () -> invoices.around(outer, () -> invoices.pay(inner)));

      assertThat(Fate.of(inner, () -> invoices.pay(inner)))
          .as("the nested key")
          .isEqualTo(Fate.DONE);
      assertThat(Fate.of(outer, () -> invoices.around(outer, () -> {})))
          .as("the outer key")
          .isEqualTo(Fate.FREE);
    }
  }

  private void pay(String entry, String id) {
    switch (entry) {
      case "method" -> invoices.pay(id);
      case "future" -> invoices.payAsFuture(id).join();
      case "mono" -> invoices.payAsMono(id).toFuture().join();
      default -> app.getBean(Idempotency.class).operation("pay").call(id, () -> refuse(id));
    }
  }

  private static String refuse(String id) {
    if (Runs.next(id) == 1) {
      throw ALREADY_PAID;
    }
    return "paid twice";
  }

  static class Invoices {

    @Idempotent(key = "#id")
    public void pay(String id) {
      refuse(id);
    }

    @Idempotent(key = "#id")
    public CompletableFuture<String> payAsFuture(String id) {
      return CompletableFuture.supplyAsync(() -> refuse(id));
    }

    @Idempotent(key = "#id")
    public Mono<String> payAsMono(String id) {
      return Mono.fromSupplier(() -> refuse(id));
    }

    @Idempotent(key = "#id")
    public void around(String id, Runnable nested) {
      Runs.next(id);
      nested.run();
    }
  }
}
