package dev.idempotent.spring;

/**
 * A call's key expired or was dropped before its outcome was stored, so a duplicate may have run as
 * well, or may yet.
 */
public final class ClaimLostEvent extends IdempotencyEvent {

  private static final long serialVersionUID = 1L;

  /** Creates an event, for instance to test a listener. */
  public ClaimLostEvent(Object source, String operation, String key) {
    super(source, operation, key);
  }
}
