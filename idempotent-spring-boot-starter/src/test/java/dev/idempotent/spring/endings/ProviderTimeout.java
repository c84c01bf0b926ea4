package dev.idempotent.spring.endings;

/** The exception that these tests list in {@code keepOn}. */
final class ProviderTimeout extends RuntimeException {

  private static final long serialVersionUID = 1L;

  ProviderTimeout() {
    super("The provider did not answer");
  }
}
