package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.IdempotentRecovery;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

@Tag("slow")
class ResumableSetupTest {
  static class Unnamed {
    @Idempotent(resumable = true)
    public void pay() {}
  }

  static class Durable {
    @Idempotent(name = "pay", resumable = true, durable = true)
    public void pay() {}
  }

  static class InATransaction {
    @Idempotent(name = "pay", resumable = true)
    @Transactional
    public void pay() {}
  }

  static class Reactive {
    @Idempotent(name = "pay", resumable = true)
    public Mono<Void> pay() {
      return Mono.empty();
    }
  }

  static class Conditional {
    @Idempotent(name = "pay", resumable = true, condition = "true")
    public void pay() {}
  }

  static class Keeping {
    @Idempotent(name = "pay", resumable = true, keepOn = IOException.class)
    public void pay() {}
  }

  static class Misspelt {
    @IdempotentRecovery("pya")
    void recover(IdempotentCall call) {}
  }

  static class WithoutTheCall {
    @IdempotentRecovery("pay")
    void recover() {}
  }

  static class RecoveryInATransaction {
    @IdempotentRecovery("pay")
    @Transactional
    public void recover(IdempotentCall call) {}
  }

  @Transactional
  static class Fine {
    @Idempotent(name = "pay", resumable = true)
    @Transactional(propagation = Propagation.NEVER)
    public int pay() {
      return IdempotentCall.current().step("open", Integer.class, () -> 7);
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(Unnamed.class, "set name"),
        Arguments.of(Durable.class, "remove durable"),
        Arguments.of(InATransaction.class, "remove @Transactional"),
        Arguments.of(Reactive.class, "steps block"),
        Arguments.of(Conditional.class, "a key on every call"),
        Arguments.of(Keeping.class, "keepOn would keep out"),
        Arguments.of(Misspelt.class, "no operation named pya"),
        Arguments.of(WithoutTheCall.class, "must take an IdempotentCall"),
        Arguments.of(RecoveryInATransaction.class, "remove @Transactional"));
  }

  @ParameterizedTest
  @MethodSource
  void mistakes(Class<?> bean, String fix) {
    assertThatThrownBy(() -> TestApp.of(bean).withJdbc().start()).hasStackTraceContaining(fix);
  }

  @Test
  void itNeedsADatabaseWithItsTables() {
    assertThatThrownBy(() -> TestApp.of(Scripted.class).start())
        .hasStackTraceContaining("resumable needs a database");
    Engine.Db db = Engine.H2.newDatabase();
    db.app().properties("idempotent.store=jdbc").start().close();
    assertThat(db.outside().queryForList("SHOW TABLES")).hasSize(1);
    assertThatThrownBy(
            () -> db.app(Fine.class).properties("idempotent.jdbc.initialize-schema=never").start())
        .hasStackTraceContaining("dev/idempotent/jdbc/resumable-h2.sql");
    try (ConfigurableApplicationContext app = db.app(Fine.class).start()) {
      assertThat(app.getBean(Fine.class).pay()).isEqualTo(7);
    }
  }

  @Test
  void aSliceWithoutADatabaseRunsTheSteps() {
    try (ConfigurableApplicationContext app = TestApp.of(Fine.class).withClock().start()) {
      assertThat(app.getBean(Fine.class).pay()).isEqualTo(7);
    }
  }
}
