package dev.idempotent.spring.internal.policy;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.autoconfigure.IdempotentSubmitAutoConfiguration;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class ExcludedFrontTest {

  @Test
  void anAnnotationWhoseAutoConfigurationIsExcludedIsReportedAndTheOthersStillApply(
      CapturedOutput output) {
    try (ConfigurableApplicationContext app =
        TestApp.of(Forms.class)
            .withClock()
            .properties(
                "spring.autoconfigure.exclude=" + IdempotentSubmitAutoConfiguration.class.getName())
            .start()) {
      Forms forms = app.getBean(Forms.class);

      assertThat(List.of(forms.unguarded(), forms.unguarded(), forms.both()))
          .containsExactly(1, 2, 3);
      assertRefused("duplicate_request", forms::both);
      assertThat(output)
          .containsOnlyOnce(
              "Forms.unguarded() has no effect, since its auto-configuration is excluded");
    }
  }

  static class Forms {
    private int runs;

    @NoRepeatSubmit
    public int unguarded() {
      return ++runs;
    }

    @NoRepeatSubmit
    @Idempotent
    public int both() {
      return ++runs;
    }
  }
}
