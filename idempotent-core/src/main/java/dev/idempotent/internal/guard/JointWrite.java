package dev.idempotent.internal.guard;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets claims that end together, as in one batch or one transaction, share one round trip. */
public final class JointWrite {
  private static final ThreadLocal<@Nullable Map<Settler, JointWrite>> OPEN = new ThreadLocal<>();

  private final List<Settler.Write> writes = new ArrayList<>();
  private final CompletableFuture<Void> tried = new CompletableFuture<>();

  private JointWrite() {}

  /**
   * Holds back the outcomes of the claims that {@code endings} ends on this thread, and then sends
   * them as one batch. So {@code endings} must not wait for any of them.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is passed on.
  public static <T> T of(Supplier<T> endings) {
    Map<Settler, JointWrite> outer = OPEN.get();
    Map<Settler, JointWrite> own = new HashMap<>();
    OPEN.set(own);
    try {
      return endings.get();
    } finally {
      OPEN.set(outer);
      own.forEach(
          (settler, joint) ->
              settler
                  .send(joint.writes)
                  .whenComplete((all, failure) -> joint.tried.complete(null)));
    }
  }

  /** Returns the first attempt at the write, or null if this thread holds no writes back. */
  static @Nullable CompletableFuture<?> add(Settler settler, Settler.Write write) {
    Map<Settler, JointWrite> open = OPEN.get();
    if (open == null) {
      return null;
    }
    JointWrite joint = open.computeIfAbsent(settler, first -> new JointWrite());
    joint.writes.add(write);
    return joint.tried;
  }
}
