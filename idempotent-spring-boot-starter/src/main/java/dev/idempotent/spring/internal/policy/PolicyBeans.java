package dev.idempotent.spring.internal.policy;

import org.springframework.context.annotation.Import;

/** The beans that read the settings. The API needs them even when the guard is disabled. */
@Import({
  ConfiguredOperations.class,
  UnreadableSettings.class,
  MisplacedKeys.class,
  ControllerProxies.class
})
public final class PolicyBeans {
  PolicyBeans() {}
}
