package dev.idempotent.spring.internal.run;

/** An exception by which a front leaves a method to answer in its place. It is no failure. */
public class ControlFlow extends RuntimeException {
  private static final long serialVersionUID = 1L;

  protected ControlFlow(String message) {
    super(message, null, false, false);
  }
}
