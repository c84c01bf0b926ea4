package dev.idempotent.spring.internal.method;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

class IdempotencyTest {

  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static ConfigurableApplicationContext app;
  private static Idempotency idempotency;

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    app = TestApp.of().withJdbc().start();
    idempotency = app.getBean(Idempotency.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  @Tag("server")
  void aBlockRunsOnce() {
    IdempotentOperation invoices = idempotency.operation("send-invoice").ttl(Duration.ofDays(1));
    String receipt = invoices.call(id, () -> send(id));
    boolean ranAgain = invoices.runOnce(id, () -> send(id));

    assertThat(receipt).isEqualTo("sent " + id);
    assertThat(ranAgain).isFalse();
    assertRefused("duplicate_request", () -> invoices.call(id, () -> send(id)));
    assertThat(
            Integer.parseInt(
                RedisServer.shared().cli("TTL", TestApp.prefix(app) + "send-invoice:" + id)))
        .isGreaterThan(86_000);
  }

  @Test
  void aCheckedExceptionPassesThroughAndSettlesTheKeyAsTheSettingsSay() {
    IdempotentOperation plain = idempotency.operation("import").lease(MINUTE).waitFor(MINUTE);
    IOException failure = new IOException();
    IdempotentOperation.Action<IOException> failing =
        () -> {
          throw failure;
        };

    assertThatThrownBy(() -> plain.keepOn(IOException.class).runOnce(id + "kept", failing))
        .isSameAs(failure);
    assertRefused("outcome_unknown", () -> plain.runOnce(id + "kept", failing));
    assertThat(
            catchThrowable(
                () -> plain.duplicateOn(IOException.class).runOnce(id + "done", failing)))
        .isNull();
    assertThatThrownBy(() -> plain.runOnce(id, failing)).isSameAs(failure);
    assertThat(plain.runOnce(id, () -> {})).isTrue();
  }

  @Test
  void aMarkHoldsUntilItIsForgotten() {
    for (String key : List.of(id, "a:" + id.repeat(100), id.repeat(100) + ":\n")) {
      assertThat(idempotency.checkAndMark(key, MINUTE)).isTrue();
      assertThat(idempotency.checkAndMark(key, MINUTE)).isFalse();

      idempotency.forget(key);
      assertThat(idempotency.checkAndMark(key, MINUTE)).isTrue();
    }
  }

  @Test
  void anOperationsKeyIsForgottenByNameAndKeyEvenIfItWasHashed() {
    IdempotentOperation operation = idempotency.operation("long");
    operation.runOnce(id.repeat(100), () -> {});

    idempotency.forget("long:" + id.repeat(100));

    assertThat(operation.runOnce(id.repeat(100), () -> {})).isTrue();
  }

  @Test
  void aMarkGoesWithTheTransactionThatIsRolledBack() {
    app.getBean(TransactionTemplate.class)
        .executeWithoutResult(
            transaction -> {
              idempotency.checkAndMark(id, MINUTE);
              transaction.setRollbackOnly();
            });

    assertThat(idempotency.checkAndMark(id, MINUTE)).isTrue();
  }

  @Test
  void aTransactionCanForgetItsOwnMark() {
    app.getBean(TransactionTemplate.class)
        .executeWithoutResult(
            transaction -> {
              idempotency.checkAndMark(id, MINUTE);
              idempotency.forget(id);
              assertThat(idempotency.checkAndMark(id, MINUTE)).isTrue();
            });

    assertThat(idempotency.checkAndMark(id, MINUTE)).isFalse();
  }

  @Test
  void anOperationForgetsItsKeyWhateverItsName() {
    IdempotentOperation operation = idempotency.operation("order:create");
    operation.runOnce(id, () -> {});

    operation.forget(id);

    assertThat(operation.runOnce(id, () -> {})).isTrue();
  }

  @Test
  void badInputIsRefused() {
    assertRefused("key_missing", () -> idempotency.checkAndMark(" ", MINUTE));
    assertRefused("key_missing", () -> idempotency.operation("import").runOnce(null, () -> {}));
    assertThatThrownBy(() -> idempotency.checkAndMark(id, Duration.ZERO))
        .hasMessageContaining("ttl must be positive");
    assertThatThrownBy(() -> idempotency.operation(""))
        .hasMessageContaining("name must not be blank");
  }

  private static String send(String invoice) {
    return "sent " + invoice;
  }
}
