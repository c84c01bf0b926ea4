package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.spring.CallContext;
import java.lang.reflect.Field;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to say what a call is. The rules for that have changed since the first release, so a
 * reading notes whether a new rule came into play. Only then is the call read again, by the old
 * rules, for its {@link FormerKey}. It is used on one thread.
 */
public final class Reading {

  private final CallContext context;
  private final Supplier<@Nullable String> caller;
  private final boolean asReleased;
  private FormerKey.@Nullable Kind revision;

  private boolean comparing;
  private @Nullable Field stamp;

  /** With {@code asReleased}, the rules are those of the first release. */
  public Reading(CallContext context, Supplier<@Nullable String> caller, boolean asReleased) {
    this.context = context;
    this.caller = caller;
    this.asReleased = asReleased;
  }

  /** Gives a call's key or its request, or throws {@link UnusableKeyException}. */
  @FunctionalInterface
  public interface Formula {
    String apply(@Nullable Object[] arguments, Reading reading);
  }

  public CallContext context() {
    return context;
  }

  public @Nullable String caller() {

    return caller.get();
  }

  public String fingerprint(@Nullable Object... values) {
    return new Fingerprint(this).hash(values);
  }

  /** Applies the formula of what a retry must repeat, for which less counts than for a key. */
  public String compare(Formula request, @Nullable Object[] arguments) {
    comparing = true;
    try {
      return request.apply(arguments, this);
    } finally {
      comparing = false;
    }
  }

  /**
   * Asks whether a new rule may be applied, and notes that it was.
   *
   * @param former {@code SHARED} if the old rule took different calls for one, else {@code SAME}
   */
  public boolean revises(FormerKey.Kind former) {
    if (!asReleased && revision != FormerKey.Kind.SHARED) {
      revision = former;
    }
    return !asReleased;
  }

  /** Returns the kind of the call's former key, or null if the old rules give the same. */
  public FormerKey.@Nullable Kind revision() {
    return revision;
  }

  /** Returns a field that a constructor fills anew each time, if one was met. */
  public @Nullable Field stamp() {
    return stamp;
  }

  boolean isAsReleased() {
    return asReleased;
  }

  boolean isComparing() {
    return comparing;
  }

  /** A key cannot do without such a field, which may be all that tells two calls apart. */
  boolean leavesOutStamp(Field field) {
    stamp = field;
    return comparing && revises(FormerKey.Kind.SAME);
  }
}
