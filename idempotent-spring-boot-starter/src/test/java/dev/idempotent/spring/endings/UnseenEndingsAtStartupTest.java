package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeansException;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Methods whose return is not the end of the work that their author wants guarded. */
@ExtendWith({OutputCaptureExtension.class, NamedCases.class})
class UnseenEndingsAtStartupTest {

  @ParameterizedTest
  @ValueSource(
      classes = {
        IdempotentFactory.class,
        KeylessFactory.class,
        ComposedFactory.class,
        NoRepeatSubmitFactory.class,
        DebounceFactory.class
      })
  void aGuardedBeanMethodIsRefused(Class<?> configuration) {
    assertThat(refusalOf(Apps.plain(configuration))).contains("ship", "@Bean");
  }

  @ParameterizedTest
  @ValueSource(classes = {SubmitTokenFactory.class, IdempotencyKeyFactory.class})
  void andSoIsOneWithAnAnnotationForHandlers(Class<?> configuration) {
    assertThat(refusalOf(Apps.onTomcat(configuration)))
        .contains("ship")
        .containsAnyOf("@Bean", "handler", "controller");
  }

  @Test
  void aMethodThatAnswersThroughAStreamObserverGetsOneWarning(CapturedOutput log) {
    try (ConfigurableApplicationContext app = Apps.plain(OrderService.class).start()) {
      app.getBean(OrderService.class).placeOrder("1", null);
    }

    assertThat(log.getAll().lines().filter(line -> line.contains("StreamObserver")))
        .as("log lines that mention StreamObserver")
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).contains("WARN", "placeOrder"),
            line -> assertThat(line).contains("WARN", "cancelOrder"));
  }

  /** Returns our message, without those that Spring wraps it in, which also name the bean. */
  private static String refusalOf(TestApp app) {
    Throwable thrown = catchThrowable(() -> app.start().close());
    assertThat(thrown).withFailMessage("The application started").isNotNull();
    while (thrown instanceof BeansException && thrown.getCause() != null) {
      thrown = thrown.getCause();
    }
    return thrown.getMessage();
  }

  static class OrderService {

    @Idempotent(key = "#no")
    public void placeOrder(String no, StreamObserver<String> reply) {}

    @Idempotent(key = "#no")
    public void cancelOrder(String no, ServerCallStreamObserver<String> reply) {}

    public void unguarded(String no, StreamObserver<String> reply) {}
  }

  @Configuration
  static class IdempotentFactory {
    @Bean
    @Idempotent(key = "'orders'")
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class KeylessFactory {
    @Bean
    @Idempotent
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Idempotent
  @interface Once {}

  static class ComposedFactory {
    @Bean
    @Once
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  static class NoRepeatSubmitFactory {
    @Bean
    @NoRepeatSubmit
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  static class SubmitTokenFactory {
    @Bean
    @SubmitToken
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  static class IdempotencyKeyFactory {
    @Bean
    @IdempotencyKey
    public Consumer<String> ship() {
      return order -> {};
    }
  }

  static class DebounceFactory {
    @Bean
    @Debounce
    public Consumer<String> ship() {
      return order -> {};
    }
  }
}
