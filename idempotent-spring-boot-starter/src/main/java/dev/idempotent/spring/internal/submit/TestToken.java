package dev.idempotent.spring.internal.submit;

import org.jspecify.annotations.Nullable;

/**
 * A token that is issued when it is first checked, since a test that builds a request does not yet
 * know its caller. The test support puts it into a request attribute, which no client can set.
 */
public final class TestToken {

  public static final String ATTRIBUTE = TestToken.class.getName();

  private @Nullable String text;

  synchronized String text(SignedTokens tokens) {
    if (text == null) {
      text = tokens.issue();
    }
    return text;
  }
}
