package dev.idempotent.spring.endings;

/** How the first attempt ends. */
enum Ending {
  RETURNS,
  THROWS,
  /** Throws an exception that is listed in {@code keepOn}. */
  KEEP_ON,
  /** Returns what the application's {@code ResultClassifier} calls a failure. */
  CLASSIFIED_AS_FAILED,
  ROLLBACK_ONLY,
  COMMIT_REFUSED,
  COMMIT_REPLY_LOST,
  AFTER_COMMIT_THROWS,
  /** The caller cancels, or the request times out, or on WebFlux its client hangs up. */
  CANCELLED;

  /** Returns how that run of the work ends: a retry always succeeds. */
  Ending ofRun(int run) {
    return run == 1 ? this : RETURNS;
  }

  /** Returns the result, unless this ending is an exception of the work's. */
  <T> T returnOrThrow(T result) {
    return switch (this) {
      case THROWS -> throw new IllegalStateException("Out of stock");
      case KEEP_ON -> throw new ProviderTimeout();
      default -> result;
    };
  }
}
