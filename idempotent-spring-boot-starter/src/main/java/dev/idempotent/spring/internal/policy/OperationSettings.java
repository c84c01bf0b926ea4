package dev.idempotent.spring.internal.policy;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.IdempotentProperties.OnStoreFailure;
import dev.idempotent.spring.internal.policy.IdempotentProperties.Overrides;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What {@code idempotent.operations} says about one operation. Immutable. */
public final class OperationSettings {
  static final OperationSettings NONE = new OperationSettings(Map.of());

  private final Map<Setting, Object> values = new EnumMap<>(Setting.class);

  private OperationSettings(Map<Setting, Object> values) {
    this.values.putAll(values);
  }

  /** Returns a copy with what is not set yet taken from an entry of lower precedence. */
  OperationSettings orElse(Overrides entry) {
    OperationSettings merged = new OperationSettings(values);
    for (Setting setting : Setting.values()) {
      merged.values.computeIfAbsent(setting, absent -> absent.in(entry));
    }
    return merged;
  }

  OperationSettings only(Collection<Setting> wanted) {
    OperationSettings fewer = new OperationSettings(values);
    fewer.values.keySet().retainAll(wanted);
    return fewer;
  }

  Set<Setting> given() {
    return values.keySet();
  }

  <T> Optional<T> get(Setting setting, Class<T> type) {
    return Optional.ofNullable(values.get(setting)).map(type::cast);
  }

  public boolean enabled() {
    return get(Setting.ENABLED, Boolean.class).orElse(true);
  }

  public Optional<Boolean> shared() {
    return get(Setting.SHARED, Boolean.class);
  }

  public Optional<String> message() {
    return get(Setting.MESSAGE, String.class);
  }

  /** Returns whether to skip the code's own waitFor, which a builder cannot unset later. */
  public boolean replacesWait() {
    return values.containsKey(Setting.WAIT_FOR);
  }

  /** Lays these settings over those of the code, and builds the operation. */
  public Operation over(Operation.Builder operation) {
    get(Setting.TTL, Duration.class).ifPresent(operation::ttl);
    get(Setting.LEASE, Duration.class).ifPresent(operation::lease);
    get(Setting.WAIT_FOR, Duration.class)
        .filter(wait -> wait.toMillis() > 0)
        .ifPresent(operation::waitFor);
    get(Setting.DURABLE, Boolean.class).ifPresent(operation::durable);
    get(Setting.ON_STORE_FAILURE, OnStoreFailure.class)
        .ifPresent(choice -> operation.proceedOnStoreFailure(choice == OnStoreFailure.PROCEED));
    return operation.build();
  }
}
