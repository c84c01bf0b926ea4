package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Ending;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call that waits for its work. Only the work's callbacks may refer to this object: when it is
 * collected, nothing can end the work any more, and the claim is given up rather than renewed for
 * ever.
 */
public final class PendingCall {
  private static final Cleaner CLEANER =
      Cleaner.create(task -> new Thread(task, "idempotent-lost-work"));

  private final AtomicReference<@Nullable RunningCall> untaken;
  private final Cleaner.Cleanable givingUp;

  /** {@code ifLost} is how the call ends if nobody takes it. */
  PendingCall(RunningCall call, Ending ifLost) {
    this(call, lost -> Driver.endUnheard(lost, ifLost));
  }

  /** {@code giveUp} must end the call. */
  public PendingCall(RunningCall call, Consumer<RunningCall> giveUp) {
    AtomicReference<@Nullable RunningCall> shared = new AtomicReference<>(call);
    this.untaken = shared;
    this.givingUp =
        CLEANER.register(this, () -> Optional.ofNullable(shared.getAndSet(null)).ifPresent(giveUp));
  }

  /** Hands the call to the first who asks, who must end it. */
  public Optional<RunningCall> take() {
    try {
      return Optional.ofNullable(untaken.getAndSet(null));
    } finally {
      givingUp.clean();
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Returns an action that gives the call up unless it has been taken. Anything may refer to it.
   */
  Runnable givingUp() {
    return givingUp::clean;
  }
}
