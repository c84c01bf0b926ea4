package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.IdempotencyException;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorCodeTest {

  @ParameterizedTest
  @CsvSource({
    "duplicate_request, 409, false",
    "request_in_progress, 409, true",
    "outcome_unknown, 409, false",
    "result_unavailable, 409, false",
    "superseded, 409, false",
    "key_missing, 400, false",
    "key_invalid, 400, false",
    "token_missing, 400, false",
    "token_invalid, 400, false",
    "key_reused, 422, false",
    "store_unavailable, 503, true"
  })
  void eachErrorHasItsStatusAndBothLanguages(String name, int status, boolean worthRetrying) {
    ErrorCode code = ErrorCode.valueOf(name.toUpperCase(Locale.ROOT));
    Wording french = each -> each.text(Locale.FRENCH);
    IdempotencyException error = french.errorAbout(code, "why");

    assertThat(error.getCode()).isEqualTo(name);
    assertThat(error.getStatus()).isEqualTo(status).isEqualTo(code.status());
    assertThat(error.getRetryAfter() != null).isEqualTo(worthRetrying);
    assertThat(error instanceof DuplicateRequestException).isEqualTo(status == 409);
    assertThat(error).hasMessageMatching("\\p{ASCII}+ \\(why\\)");
    assertThat(code.text(Locale.TRADITIONAL_CHINESE)).containsPattern("\\p{IsHan}");
  }
}
