package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A claim that waits for its work. Only the work's callbacks may refer to this object: when it is
 * collected, nothing can end the work any more, and the claim is given up rather than renewed for
 * ever.
 */
public final class PendingClaim {

  private static final Cleaner CLEANER =
      Cleaner.create(task -> new Thread(task, "idempotent-lost-work"));

  private final AtomicReference<@Nullable Claim> untaken;
  private final Cleaner.Cleanable givingUp;

  /** {@code giveUp} is how the claim ends if nobody takes it. */
  public PendingClaim(Claim claim, Consumer<Claim> giveUp) {
    AtomicReference<@Nullable Claim> shared = new AtomicReference<>(claim);
    this.untaken = shared;
    this.givingUp =
        CLEANER.register(this, () -> Optional.ofNullable(shared.getAndSet(null)).ifPresent(giveUp));
  }

  /** Hands the claim to the first who asks, who must end it. */
  public Optional<Claim> take() {
    try {
      return Optional.ofNullable(untaken.getAndSet(null));
    } finally {
      givingUp.clean();
      Reference.reachabilityFence(this);
    }
  }

  /** Gives the claim up, unless it has been taken. */
  public void giveUp() {
    givingUp.clean();
  }
}
