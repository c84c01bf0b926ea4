package dev.idempotent.spring.internal.policy;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a misused annotation in place of a stack trace. */
final class MisuseFailureAnalyzer extends AbstractFailureAnalyzer<MisuseException> {

  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, MisuseException cause) {
    return new FailureAnalysis(
        cause.getMessage(), "Correct the annotation, rule or method as described.", cause);
  }
}
