package dev.idempotent.spring;

/**
 * Nobody knows whether a key's work was done: someone must check, then free the key. It is
 * published when a call ends that way, and for each retry that gets {@code outcome_unknown}.
 */
public final class OutcomeUnknownEvent extends IdempotencyEvent {

  private static final long serialVersionUID = 1L;

  /** Creates an event, for instance to test a listener. */
  public OutcomeUnknownEvent(Object source, String operation, String key) {
    super(source, operation, key);
  }
}
