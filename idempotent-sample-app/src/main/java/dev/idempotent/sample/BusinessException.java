package dev.idempotent.sample;

import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;

/** The shop's own refusal. Its text is {@code error.<code>} in messages.properties. */
public class BusinessException extends ErrorResponseException {
  public BusinessException(HttpStatus status, String code, Object... arguments) {
    super(status, ProblemDetail.forStatus(status), null, "error." + code, arguments);
    getBody().setProperty("code", code);
  }
}
