package dev.idempotent.spring;

/**
 * A bean of this type recognizes failures that are returned instead of thrown. A {@link
 * ResultEnvelope} also gives refusals the same form.
 */
@FunctionalInterface
public interface ResultClassifier {

  /**
   * Returns whether this result releases the key. It is asked about every non-null result of a
   * guarded method, and about the body of a {@code ResponseEntity}.
   */
  boolean isFailure(Object result);
}
