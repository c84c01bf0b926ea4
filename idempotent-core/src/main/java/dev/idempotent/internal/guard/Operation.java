package dev.idempotent.internal.guard;

import dev.idempotent.OnDuplicate;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the calls of one guarded method share. They mean what they do on {@link
 * dev.idempotent.Idempotent}. A zero {@code waitFor} means none.
 */
public record Operation(
    String name,
    Duration ttl,
    @Nullable Duration lease,
    Duration waitFor,
    OnDuplicate onDuplicate,
    List<Class<? extends Throwable>> keepOn,
    List<Class<? extends Throwable>> duplicateOn,
    boolean proceedOnStoreFailure,
    boolean durable,
    boolean resumable) {

  /** A holder renews at least three times in this span, so one that does not is presumed dead. */
  static final Duration SILENCE = Duration.ofSeconds(30);

  /** A shorter claim would not survive an ordinary pause between two renewals. */
  private static final Duration SHORTEST_HOLD = Duration.ofSeconds(1);

  /** JPA reports what this stands for as any other violation of a constraint. */
  private static final String DUPLICATE_KEY = "org.springframework.dao.DuplicateKeyException";

  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** Refuses contradictions with an {@link IllegalArgumentException} that names the fix. */
  public Operation {
    if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("name must not be blank or hold control characters");
    }
    for (Class<? extends Throwable> kept : keepOn) {
      if (duplicateOn.stream().anyMatch(type -> type.isAssignableFrom(kept))) {
        throw new IllegalArgumentException(
            "keepOn lists "
                + kept.getName()
                + ", which duplicateOn already covers; remove one of them");
      }
    }
  }

  /** Starts an operation that rejects duplicates for {@code ttl}. */
  public static Builder builder(String name, Duration ttl) {
    return new Builder(name).ttl(ttl);
  }

  /** Returns the duration if it is one that a store can keep, and else names the setting. */
  public static Duration checked(String setting, Duration duration) {
    if (duration.compareTo(Duration.ofMillis(1)) < 0 || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          setting + " must be positive, from 1 ms to 100 years, but is " + duration);
    }
    return duration;
  }

  /** Returns whether the database knows what an earlier call did, whatever the store has lost. */
  public boolean isRecorded() {
    return durable || resumable;
  }

  /** Returns whether a call is told from another request under the same key. */
  public boolean comparesRequests() {
    return onDuplicate == OnDuplicate.REPLAY || resumable;
  }

  /** Returns whether {@code keepOn} covers this exception. */
  public boolean keepsKeyOn(Throwable failure) {
    return covers(keepOn, failure);
  }

  /** Returns whether {@code duplicateOn} covers this exception. */
  boolean meansDuplicate(Throwable failure) {
    return covers(duplicateOn, failure)
        || (duplicateOn.stream().anyMatch(type -> type.getName().equals(DUPLICATE_KEY))
            && Causes.match(failure, Operation::violatesUniqueness));
  }

  /** By the standard's SQL state, and by the codes of MySQL, Oracle and SQL Server. */
  private static boolean violatesUniqueness(Throwable cause) {
    return cause instanceof SQLException failure
        && ("23505".equals(failure.getSQLState())
            || ("23000".equals(failure.getSQLState())
                && Set.of(1062, 1, 2601, 2627).contains(failure.getErrorCode())));
  }

  private static boolean covers(List<Class<? extends Throwable>> types, Throwable failure) {
    return Causes.match(failure, cause -> types.stream().anyMatch(type -> type.isInstance(cause)));
  }

  /** How long a claim lives without renewal. */
  Duration hold() {
    Duration hold = lease != null ? lease : ttl;
    return hold.compareTo(SHORTEST_HOLD) < 0 ? SHORTEST_HOLD : hold;
  }

  /** Returns whether a retry can hope for more. A lease ends by itself, so silence is no alarm. */
  public boolean isInProgress(Entry holder) {
    return holder.state() == State.RUNNING
        && (lease != null || holder.silence().compareTo(SILENCE) < 0);
  }

  /** Collects settings; a later one overrides an earlier one. */
  public static final class Builder {
    private final String name;
    private Duration ttl = Duration.ZERO;
    private @Nullable Duration lease;
    private Duration waitFor = Duration.ZERO;
    private OnDuplicate onDuplicate = OnDuplicate.REJECT;
    private final List<Class<? extends Throwable>> keepOn = new ArrayList<>();
    private final List<Class<? extends Throwable>> duplicateOn = new ArrayList<>();
    private boolean proceedOnStoreFailure;
    private boolean durable;
    private boolean resumable;

    private Builder(String name) {
      this.name = name;
    }

    public String name() {
      return name;
    }

    public Builder ttl(Duration value) {
      ttl = checked("ttl", value);
      return this;
    }

    public Builder lease(Duration value) {
      lease = checked("lease", value);
      return this;
    }

    public Builder waitFor(Duration value) {
      waitFor = checked("waitFor", value);
      return this;
    }

    /** {@code DEFAULT} leaves the setting as it is. */
    public Builder onDuplicate(OnDuplicate value) {
      onDuplicate = value == OnDuplicate.DEFAULT ? onDuplicate : value;
      return this;
    }

    public Builder keepOn(List<Class<? extends Throwable>> types) {
      keepOn.addAll(types);
      return this;
    }

    public Builder duplicateOn(List<Class<? extends Throwable>> types) {
      duplicateOn.addAll(types);
      return this;
    }

    public Builder proceedOnStoreFailure(boolean value) {
      proceedOnStoreFailure = value;
      return this;
    }

    public Builder durable(boolean value) {
      durable = value;
      return this;
    }

    public Builder resumable(boolean value) {
      resumable = value;
      return this;
    }

    public Operation build() {
      // The database catches whatever a lease lets in, so a durable call need not stay blocked.
      Duration effectiveLease = lease == null && (durable || resumable) ? SILENCE : lease;
      return new Operation(
          name,
          ttl,
          effectiveLease,
          waitFor,
          onDuplicate,
          List.copyOf(keepOn),
          List.copyOf(duplicateOn),
          proceedOnStoreFailure,
          durable,
          resumable);
    }
  }
}
