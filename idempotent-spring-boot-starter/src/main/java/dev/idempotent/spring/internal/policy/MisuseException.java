package dev.idempotent.spring.internal.policy;

import java.lang.annotation.Annotation;

/** An annotation cannot do what it says. */
public final class MisuseException extends IllegalStateException {

  private static final long serialVersionUID = 1L;

  public MisuseException(
      Class<? extends Annotation> annotation,
      AnnotatedMethod method,
      IllegalArgumentException mistake) {
    super(
        "@" + annotation.getSimpleName() + " on " + method + ": " + mistake.getMessage(), mistake);
  }

  /** A rule has a bad value. */
  MisuseException(Coverage rule, IllegalArgumentException mistake) {
    super(rule + ": " + mistake.getMessage(), mistake);
  }
}
