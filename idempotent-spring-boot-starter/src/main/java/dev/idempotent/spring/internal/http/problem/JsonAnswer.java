package dev.idempotent.spring.internal.http.problem;

import dev.idempotent.spring.ResultEnvelope;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/**
 * What a JSON client is told of a refusal: the application's envelope, or else RFC 9457's problem.
 * Both web stacks write it themselves, since advice that wraps every body would call it a success.
 */
record JsonAnswer(HttpStatusCode status, HttpHeaders headers, MediaType type, Object body) {

  static JsonAnswer of(Problem problem, BeanFactory beans) {
    ResultEnvelope envelope =
        beans.getBeanProvider(ResultEnvelope.class).orderedStream().findFirst().orElse(null);
    if (envelope == null) {
      HttpStatusCode status = HttpStatusCode.valueOf(problem.error().getStatus());
      return new JsonAnswer(
          status, HttpHeaders.EMPTY, MediaType.APPLICATION_PROBLEM_JSON, problem.body());
    }
    Object wrapped = envelope.wrap(problem.error());
    ResponseEntity<?> entity =
        wrapped instanceof ResponseEntity<?> own ? own : ResponseEntity.ok(wrapped);
    return new JsonAnswer(
        entity.getStatusCode(),
        entity.getHeaders(),
        MediaType.APPLICATION_JSON,
        Objects.requireNonNull(entity.getBody(), "ResultEnvelope.wrap returned no body"));
  }
}
