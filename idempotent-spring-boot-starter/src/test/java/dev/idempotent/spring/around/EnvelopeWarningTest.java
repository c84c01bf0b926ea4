package dev.idempotent.spring.around;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.TestApp;
import io.vavr.control.Try;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.ResponseEntity;

@ExtendWith(OutputCaptureExtension.class)
class EnvelopeWarningTest {
  private static final String FIX = "Declare a dev.idempotent.spring.ResultEnvelope bean";

  static final Object[] envelopes = {
    Map.of("code", 500, "msg", "no"), ResponseEntity.ok(Result.fail(500, "no"))
  };

  @Test
  void startUpWarnsOnceOfAllMethodsThatDeclareAnEnvelope(CapturedOutput log) {
    try (var app = TestApp.of(Declared.class).start()) {
      assertThat(log).contains("Declared.ajax", " and 2 more looks like", FIX);

      app.getBean(Declared.class).ajax();
    }
    assertThat(log).containsOnlyOnce(FIX);
  }

  @ParameterizedTest
  @FieldSource("envelopes")
  void theFirstResultTellsWhatTheDeclaredTypeHides(Object envelope, CapturedOutput log) {
    try (var app = TestApp.of(Others.class).start()) {
      Others others = app.getBean(Others.class);
      others.echo(1, new Coupon("SALE", "Ten off"));
      others.echo(2, Map.of(1, "code"));
      others.attempt();
      others.classified();
      assertThat(log).doesNotContain(FIX);

      others.echo(3, envelope);
      others.echo(4, envelope);
    }
    assertThat(log).containsOnlyOnce(FIX).contains("Others.echo");
  }

  @Test
  void theBeanEndsTheWarning(CapturedOutput log) {
    try (var app = TestApp.of(Declared.class, Envelope.class).start()) {
      app.getBean(Declared.class).ajax();
    }
    assertThat(log).doesNotContain(FIX);
  }

  static class AjaxResult extends HashMap<String, Object> {
    static AjaxResult success() {
      return new AjaxResult();
    }

    static AjaxResult error() {
      return new AjaxResult();
    }
  }

  record Reply<T>(boolean success, String errorMessage, T data) {}

  record Coupon(String code, String message) {}

  static class Declared {
    @Idempotent(key = "1")
    AjaxResult ajax() {
      return AjaxResult.error();
    }

    @Idempotent(key = "1")
    Reply<String> fields() {
      return new Reply<>(true, "", "");
    }

    @Idempotent(key = "1")
    CompletableFuture<ResponseEntity<Result<String>>> nested() {
      return new CompletableFuture<>();
    }
  }

  static class Others {
    @Idempotent(key = "#id")
    Object echo(int id, Object result) {
      return result;
    }

    @Idempotent(key = "1")
    Try<String> attempt() {
      return Try.success("");
    }

    @Idempotent(key = "1", releaseIf = "false")
    Result<String> classified() {
      return Result.ok("");
    }
  }
}
