package dev.idempotent.spring.endings;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Puts a test's arguments into its failure's message. Maven's report gives only their index. */
final class NamedCases implements TestExecutionExceptionHandler {

  @Override
  public void handleTestExecutionException(ExtensionContext test, Throwable failure) {
    StringBuilder arguments = new StringBuilder();
    for (ExtensionContext at = test; at != null; at = at.getParent().orElse(null)) {
      if (at.getUniqueId().matches(".*-invocation:#\\d+]")) {
        arguments.insert(0, at.getDisplayName().replaceFirst("^\\[\\d+] ", "") + ": ");
      }
    }
    throw new AssertionError(arguments + String.valueOf(failure.getMessage()), failure);
  }
}
