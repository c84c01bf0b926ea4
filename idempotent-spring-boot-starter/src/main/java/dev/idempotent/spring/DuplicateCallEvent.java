package dev.idempotent.spring;

/** A call was refused, skipped or replayed, because an earlier one has its key. */
public final class DuplicateCallEvent extends IdempotencyEvent {

  private static final long serialVersionUID = 1L;

  private final String outcome;

  /** Creates an event, for instance to test a listener. */
  public DuplicateCallEvent(Object source, String operation, String key, String outcome) {
    super(source, operation, key);
    this.outcome = outcome;
  }

  /** Returns {@code replayed}, {@code skipped} or the code of the error that the caller got. */
  public String getOutcome() {
    return outcome;
  }
}
