package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class UniqueViolationTest extends GuardFixture {

  @Test
  void itMeansNoDuplicateIfDuplicateOnListsOnlyOtherExceptions() {
    operation.duplicateOn(List.of(IOException.class));

    Answer answer = fail(new SQLException("duplicate key", "23505"));

    assertThat(answer.outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(state()).isNull();
  }
}
