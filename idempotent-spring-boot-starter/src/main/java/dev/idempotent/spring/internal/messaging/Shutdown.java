package dev.idempotent.spring.internal.messaging;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;

/** Ends the waits of methods that have no {@link Delivery}, when the application stops. */
final class Shutdown {

  private volatile boolean closing;
  private volatile boolean endedAWait;

  Shutdown(ConfigurableApplicationContext context) {
    context.addApplicationListener(
        event -> {
          if (event instanceof ContextClosedEvent closed
              && context.equals(closed.getApplicationContext())) {
            closing = true;
          }
        });
  }

  boolean mayWait() {
    if (closing) {
      endedAWait = true;
      return false;
    }
    return true;
  }

  /**
   * If so, an asynchronous listener's failure may be that wait's, whose message must come again.
   */
  boolean hasEndedAWait() {
    return endedAWait;
  }
}
