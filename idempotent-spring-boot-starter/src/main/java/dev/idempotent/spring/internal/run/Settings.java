package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.IdempotentProperties.OnStoreFailure;
import dev.idempotent.spring.internal.policy.IdempotentProperties.Overrides;
import java.util.Optional;

/** Puts the properties around an operation's own settings: defaults before, overrides after. */
public record Settings(IdempotentProperties properties) {

  /** Starts an operation with the application's defaults. */
  public Operation.Builder start(String name) {
    return Operation.builder(name, properties.ttl())
        .proceedOnStoreFailure(properties.onStoreFailure() == OnStoreFailure.PROCEED);
  }

  /** Applies {@code idempotent.operations.<name>} and builds the operation. */
  public Operation finish(Operation.Builder operation) {
    Overrides overrides = properties.operations().get(operation.name());
    if (overrides != null) {
      Optional.ofNullable(overrides.ttl()).ifPresent(operation::ttl);
      Optional.ofNullable(overrides.lease()).ifPresent(operation::lease);
      Optional.ofNullable(overrides.onStoreFailure())
          .ifPresent(choice -> operation.proceedOnStoreFailure(choice == OnStoreFailure.PROCEED));
    }
    return operation.build();
  }
}
