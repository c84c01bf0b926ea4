package dev.idempotent.spring.internal.redis;

/**
 * Tells the store's commands from the application's. Ours leave in batches from the event loop,
 * where a span would have no parent, and the guard's own span and timers cover them.
 */
public final class OwnCommands {

  private static final ThreadLocal<Boolean> WRITING = ThreadLocal.withInitial(() -> false);

  private OwnCommands() {}

  /** Returns whether this thread is handing our commands to Lettuce, which starts their spans. */
  public static boolean areBeingWritten() {
    return WRITING.get();
  }

  static void write(Runnable dispatch) {
    WRITING.set(true);
    try {
      dispatch.run();
    } finally {
      WRITING.set(false);
    }
  }
}
