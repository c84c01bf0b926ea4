package dev.idempotent.spring;

import org.springframework.context.ApplicationEvent;

/**
 * Something that the guard met. Events are published shortly afterwards on a thread of the
 * library's, outside the call's request and transaction, and do not survive a crash.
 *
 * <p>They come about 20 ms later. A listener may throw without harm to any call, but one that
 * blocks delays all later events. Lost claims and abandoned calls are published before events about
 * retries. Shutdown waits 5 s for them. Only a retry reveals that a holder has died.
 */
public abstract sealed class IdempotencyEvent extends ApplicationEvent
    permits ClaimLostEvent, DuplicateCallEvent, OutcomeUnknownEvent {

  private static final long serialVersionUID = 1L;

  private final String operation;
  private final String key;

  IdempotencyEvent(Object source, String operation, String key) {
    super(source);
    this.operation = operation;
    this.key = key;
  }

  /** Returns the operation's name. */
  public String getOperation() {
    return operation;
  }

  /** Returns the whole stored key, as the log shows it and the actuator endpoint takes it. */
  public String getKey() {
    return key;
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + "[" + key + "]";
  }
}
