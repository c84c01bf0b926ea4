package dev.idempotent.spring.internal.policy;

import org.springframework.context.annotation.Import;

/** What reads the settings. It is there even when the guard is disabled, for the API's sake. */
@Import({
  ConfiguredOperations.class,
  UnreadableSettings.class,
  MisplacedKeys.class,
  ControllerProxies.class
})
public final class PolicyBeans {
  PolicyBeans() {}
}
