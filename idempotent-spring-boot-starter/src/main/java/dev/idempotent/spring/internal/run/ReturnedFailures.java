package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.ResultClassifier;
import dev.idempotent.spring.internal.compat.KotlinTypes;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.validation.Errors;
import org.springframework.web.ErrorResponse;
import org.springframework.web.reactive.result.view.Rendering;
import org.springframework.web.servlet.ModelAndView;

/** Recognizes a failure that was returned instead of thrown. */
record ReturnedFailures(List<ResultClassifier> classifiers, @Nullable EnvelopeCheck envelopes) {

  ReturnedFailures(ApplicationContext context) {
    this(
        context.getBeanProvider(ResultClassifier.class).orderedStream().toList(),
        context.getBeanProvider(EnvelopeCheck.class).getIfAvailable());
  }

  /** Tests the result of an annotated method, and warns if it seems to need a classifier. */
  boolean test(Policy policy, @Nullable Object[] arguments, @Nullable Object result) {
    if (envelopes != null) {
      envelopes.returned(policy, result);
    }
    return test(arguments, result) || (policy.declaresError() && statusOf(result) == null);
  }

  /** Returns whether the call that took these arguments and gave this result failed. */
  boolean test(@Nullable Object[] arguments, @Nullable Object result) {
    for (Object argument : arguments) {
      if (argument instanceof Errors errors && errors.hasErrors()) {
        return true;
      }
    }
    return isFailure(KotlinTypes.unboxResult(result));
  }

  private boolean isFailure(@Nullable Object result) {
    if (result == null) {
      return false;
    }
    for (ResultClassifier classifier : classifiers) {
      if (classifier.isFailure(result)) {
        return true;
      }
    }
    if (result instanceof Optional<?> optional) {
      return isFailure(optional.orElse(null));
    }
    // Spring's transactions roll back on Vavr's failure, and MVC handles a returned exception.
    return result instanceof Throwable
        || result.getClass().getName().equals("io.vavr.control.Try$Failure")
        || result.getClass().getName().equals("kotlin.Result$Failure")
        || (Libraries.WEB && isErrorResponse(result));
  }

  private boolean isErrorResponse(Object result) {
    return (statusOf(result) instanceof HttpStatusCode status && status.value() >= 400)
        || result instanceof ProblemDetail
        || result instanceof ErrorResponse
        || (result instanceof HttpEntity<?> entity && isFailure(entity.getBody()));
  }

  /** Returns the result's own status, which goes before its handler's {@code @ResponseStatus}. */
  private static @Nullable Object statusOf(@Nullable Object result) {
    if (result instanceof ResponseEntity<?> entity) {
      return entity.getStatusCode();
    }
    if (Libraries.MVC && result instanceof ModelAndView page) {
      return page.getStatus();
    }
    return Libraries.WEBFLUX && result instanceof Rendering rendering ? rendering.status() : null;
  }
}
