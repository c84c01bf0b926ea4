package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.internal.policy.IdempotentProperties.Overrides;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What can be set under {@code idempotent.operations.<name>}, and on what it has an effect. */
enum Setting {
  ENABLED,
  TTL,
  ON_STORE_FAILURE,
  LEASE,
  WAIT_FOR,
  MESSAGE,
  ON_DUPLICATE,
  SHARED,
  DURABLE,
  REQUIRED,
  REPLAY_ERRORS,
  REPLAY_ON,
  WINDOW;

  /** These suit any method. A bad value of one stops the start; that of another is a warning. */
  static Set<Setting> basic() {
    return EnumSet.of(TTL, LEASE, ON_STORE_FAILURE);
  }

  static Set<Setting> ofBlocks() {
    return commonAnd(SHARED, DURABLE);
  }

  private static Set<Setting> common() {
    return EnumSet.of(ENABLED, TTL, ON_STORE_FAILURE, LEASE, WAIT_FOR, MESSAGE);
  }

  static Set<Setting> of(Policy.Type type) {
    return switch (type) {
      case IDEMPOTENT, LISTENER -> commonAnd(ON_DUPLICATE, SHARED, DURABLE);
      case IDEMPOTENCY_KEY -> commonAnd(DURABLE, REQUIRED, REPLAY_ERRORS, REPLAY_ON);
      case NO_REPEAT_SUBMIT -> common();
      case DEBOUNCE -> EnumSet.of(ENABLED, TTL, ON_STORE_FAILURE, WINDOW);
      case SUBMIT_TOKEN -> Set.of();
    };
  }

  private static Set<Setting> commonAnd(Setting first, Setting... others) {
    Set<Setting> all = EnumSet.of(first, others);
    all.addAll(common());
    return all;
  }

  /** Returns the value, or null if it is not given. */
  @Nullable Object in(Overrides given) {
    return switch (this) {
      case ENABLED -> given.enabled();
      case TTL -> given.ttl();
      case ON_STORE_FAILURE -> given.onStoreFailure();
      case LEASE -> given.lease();
      case WAIT_FOR -> given.waitFor();
      case MESSAGE -> given.message();
      case ON_DUPLICATE -> given.onDuplicate();
      case SHARED -> given.shared();
      case DURABLE -> given.durable();
      case REQUIRED -> given.required();
      case REPLAY_ERRORS -> given.replayErrors();
      case REPLAY_ON -> given.replayOn();
      case WINDOW -> given.window();
    };
  }

  /** Returns the property's name. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
