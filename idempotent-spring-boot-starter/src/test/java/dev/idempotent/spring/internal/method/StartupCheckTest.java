package dev.idempotent.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@ExtendWith(OutputCaptureExtension.class)
class StartupCheckTest {

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(Typo.class, "#ordr, which is unknown; the parameters are #order"),
        Arguments.of(Private.class, "private, static or final"),
        Arguments.of(Static.class, "private, static or final"),
        Arguments.of(Final.class, "private, static or final"),
        Arguments.of(ZeroTtl.class, "ttl must be positive"),
        Arguments.of(NegativeTtl.class, "ttl must be positive"),
        Arguments.of(EndlessTtl.class, "100 years"),
        Arguments.of(NegativeLease.class, "lease must be positive"),
        Arguments.of(
            UnreadableWait.class, "waitFor must be a duration such as \"30s\", but is \"soon\""),
        Arguments.of(UnitAlone.class, "timeUnit has no effect without ttl"),
        Arguments.of(Overloads.class, "share its keys with the overload"),
        Arguments.of(SkipWithResult.class, "make the method void, or use REPLAY"),
        Arguments.of(KeptAndDuplicate.class, "which duplicateOn already covers"),
        Arguments.of(NothingToReplay.class, "keeps nothing"),
        Arguments.of(NamelessDurable.class, "durable needs a name"),
        Arguments.of(Emitter.class, "its work goes on after it has returned"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeStopsTheStartAndNamesTheMethodAndTheFix(
      Class<?> bean, String fix, CapturedOutput log) {
    assertThatThrownBy(() -> inMemory(bean).start())
        .hasMessageContainingAll("@Idempotent on " + bean.getName() + ".run(", fix);
    assertThat(log.getAll()).contains("APPLICATION FAILED TO START");
  }

  @Test
  void overloadsMayShareANameOnPurpose() {
    try (var app = inMemory(NamedOverloads.class).start()) {
      app.getBean(NamedOverloads.class).run(7);

      assertThatThrownBy(() -> app.getBean(NamedOverloads.class).run("7"))
          .isInstanceOf(DuplicateRequestException.class);
    }
  }

  @Test
  void anInterfaceWithoutAClassOfTheUsersIsGuardedUnderItsOwnName() {
    try (var app = inMemory(Generated.class).start()) {
      app.getBean("lambda", Client.class).run("1");

      assertThatThrownBy(() -> app.getBean("proxy", Client.class).run("1"))
          .isInstanceOf(DuplicateRequestException.class);
      assertThat(app.getBean(Policies.class).all())
          .extracting(policy -> policy.operation().name())
          .containsExactly(Client.class.getName() + ".run");
    }
  }

  @Test
  void aBeanThatWasCreatedTooEarlyForAProxyIsReported(CapturedOutput log) {
    inMemory(NamedOverloads.class, Eager.class).start().close();

    assertThat(log.getAll()).contains("NamedOverloads.run(int) has no effect");
  }

  private static TestApp inMemory(Class<?>... beans) {
    return TestApp.of(beans).withoutRedis().properties("idempotent.store=memory");
  }

  interface Client {
    @Idempotent(key = "#id")
    void run(String id);
  }

  static class Generated {
    @Bean
    Client lambda() {
      return id -> {};
    }

    @Bean
    Client proxy() {
      return ProxyFactory.getProxy(Client.class, (MethodInterceptor) call -> null);
    }
  }

  static class Eager implements BeanPostProcessor, PriorityOrdered, BeanFactoryAware {
    @Override
    public void setBeanFactory(BeanFactory beans) {
      beans.getBean(NamedOverloads.class);
    }

    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE;
    }
  }

  @Lazy
  static class Typo {
    @Idempotent(key = "#ordr.no")
    void run(Object order) {}
  }

  static class Private {
    @Idempotent
    @SuppressWarnings("UnusedMethod")
    private void run() {}
  }

  static class Static {
    @Idempotent
    static void run() {}
  }

  static class Final {
    @Idempotent
    final void run() {}
  }

  static class ZeroTtl {
    @Idempotent(ttl = 0)
    void run() {}
  }

  static class NegativeTtl {
    @Idempotent(ttl = -1)
    void run() {}
  }

  static class EndlessTtl {
    @Idempotent(ttl = Long.MAX_VALUE, timeUnit = TimeUnit.DAYS)
    void run() {}
  }

  static class NegativeLease {
    @Idempotent(lease = "-5s")
    void run() {}
  }

  static class UnreadableWait {
    @Idempotent(waitFor = "soon")
    void run() {}
  }

  static class UnitAlone {
    @Idempotent(timeUnit = TimeUnit.HOURS)
    void run() {}
  }

  static class Overloads {
    @Idempotent(key = "#id")
    void run(int id) {}

    @Idempotent(key = "#id")
    void run(String id) {}
  }

  static class NamedOverloads {
    @Idempotent(key = "#id", name = "run")
    void run(int id) {}

    @Idempotent(key = "#id", name = "run")
    void run(String id) {}
  }

  static class SkipWithResult {
    @Idempotent(onDuplicate = OnDuplicate.SKIP)
    int run() {
      return 1;
    }
  }

  static class KeptAndDuplicate {
    @Idempotent(keepOn = IOException.class, duplicateOn = Exception.class)
    void run() {}
  }

  static class NothingToReplay {
    @Idempotent(onDuplicate = OnDuplicate.REPLAY, releaseIf = "true")
    void run() {}
  }

  static class NamelessDurable {
    @Idempotent(durable = true)
    void run() {}
  }

  static class Emitter {
    @Idempotent
    SseEmitter run() {
      return new SseEmitter();
    }
  }
}
