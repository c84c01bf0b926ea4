package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperationTest {

  private final Operation.Builder operation = Operation.builder("op", Duration.ofMinutes(5));

  @Test
  void durationsRunFromAMillisecondToAHundredYears() {
    for (Duration fine : List.of(Duration.ofMillis(1), Duration.ofDays(36_500))) {
      assertThat(operation.ttl(fine).build().ttl()).isEqualTo(fine);
    }
    for (Duration bad :
        List.of(Duration.ofNanos(999_999), Duration.ofSeconds(-1), Duration.ofDays(36_501))) {
      assertThatThrownBy(() -> operation.ttl(bad)).hasMessageStartingWith("ttl must be");
      assertThatThrownBy(() -> operation.lease(bad)).hasMessageStartingWith("lease must be");
      assertThatThrownBy(() -> operation.waitFor(bad)).hasMessageStartingWith("waitFor must be");
    }
  }

  @Test
  void aDurableOperationHasALeaseOfThirtySecondsUnlessItNamesOne() {
    assertThat(operation.build().lease()).isNull();
    assertThat(operation.durable(true).build().lease()).hasSeconds(30);
    assertThat(operation.lease(Duration.ofSeconds(5)).build().lease()).hasSeconds(5);
  }

  @Test
  void aKeepOnThatCouldNeverApplyIsRefused() {
    operation.keepOn(List.of(IOException.class)).duplicateOn(List.of(Exception.class));

    assertThatThrownBy(operation::build).hasMessageContaining("duplicateOn already covers");
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "a\nb"})
  void aNameMustBePrintable(String name) {
    assertThatThrownBy(() -> Operation.builder(name, Duration.ofMinutes(5)).build())
        .hasMessageStartingWith("name must");
  }
}
