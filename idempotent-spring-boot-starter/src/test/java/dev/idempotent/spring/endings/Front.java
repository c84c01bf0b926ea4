package dev.idempotent.spring.endings;

/** The way in which a call reaches the guard. */
enum Front {
  /** On a bean's method. */
  IDEMPOTENT,
  /** This and the next two are on a Spring MVC handler. */
  NO_REPEAT_SUBMIT,
  SUBMIT_TOKEN,
  KEY_ON_MVC,
  KEY_ON_WEBFLUX,
  /** A block that is given to the {@code Idempotency} bean. */
  BLOCK,
  /** A Kafka listener's method, called without a broker. */
  LISTENER;

  boolean isMvc() {
    return this == NO_REPEAT_SUBMIT || this == SUBMIT_TOKEN || this == KEY_ON_MVC;
  }

  boolean isWeb() {
    return isMvc() || this == KEY_ON_WEBFLUX;
  }
}
