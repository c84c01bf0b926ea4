package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.ResultClassifier;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.validation.Errors;
import org.springframework.web.ErrorResponse;

/** Recognizes a failure that was returned instead of thrown. */
public final class Failures {

  private static final boolean WEB_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.http.ResponseEntity", Failures.class.getClassLoader());

  private final List<ResultClassifier> classifiers;

  public Failures(List<ResultClassifier> classifiers) {
    this.classifiers = classifiers;
  }

  /** Returns whether the call that took these arguments and gave this result failed. */
  public boolean failed(@Nullable Object[] arguments, @Nullable Object result) {
    for (Object argument : arguments) {
      if (argument instanceof Errors errors && errors.hasErrors()) {
        return true;
      }
    }
    return isFailure(result);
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
    return WEB_PRESENT && (Web.isError(result) || isFailure(Web.body(result)));
  }

  private static final class Web {
    static boolean isError(Object result) {
      return result instanceof ProblemDetail
          || result instanceof ErrorResponse
          || (result instanceof ResponseEntity<?> entity && entity.getStatusCode().value() >= 400);
    }

    static @Nullable Object body(Object result) {
      return result instanceof ResponseEntity<?> entity ? entity.getBody() : null;
    }
  }
}
