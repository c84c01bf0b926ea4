package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Reply;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.servlet.ModelAndView;

/** What a Spring MVC response's status says of the work. */
record ServletStatus(Policy policy, ServletExchange exchange) implements Reply {
  @Override
  public boolean reportsFailure() {
    return exchange.hasErrorStatus();
  }

  /** A durable row asks inside the transaction, when only the result has the status. */
  @Override
  public boolean isFinal(@Nullable Object result) {
    int returned = statusOf(result);
    return returned >= 400 ? policy.replayOn().contains(returned) : exchange.isInReplayOn(policy);
  }

  private static int statusOf(@Nullable Object result) {
    if (result instanceof ResponseEntity<?> entity) {
      return entity.getStatusCode().value();
    }
    if (result instanceof ProblemDetail problem) {
      return problem.getStatus();
    }
    if (result instanceof ErrorResponse error) {
      return error.getStatusCode().value();
    }
    return result instanceof ModelAndView page && page.getStatus() != null
        ? page.getStatus().value()
        : 0;
  }
}
