package dev.idempotent.internal.guard;

import org.jspecify.annotations.Nullable;

/** What the caller gets in the end: a result or an exception. */
public final class Answer implements Admission {

  private final Outcome outcome;
  private final Content content;

  Answer(Outcome outcome, Content content) {
    this.outcome = outcome;
    this.content = content;
  }

  /** Returns how the call ended. */
  public Outcome outcome() {
    return outcome;
  }

  /** Returns or throws the answer. Replays are decoded and errors worded here, on this thread. */
  public @Nullable Object get() throws Throwable {
    return content.get();
  }

  @FunctionalInterface
  interface Content {
    @Nullable Object get() throws Throwable;
  }
}
