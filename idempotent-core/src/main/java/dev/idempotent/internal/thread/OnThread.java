package dev.idempotent.internal.thread;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The guarded work that this thread is in. Whoever sets a value puts the earlier one back. */
public final class OnThread {
  /** The running calls, the outermost first. Each is an {@code IdempotentCall}. */
  public static final ThreadLocal<List<?>> CALLS = ThreadLocal.withInitial(List::of);

  /** The key of the remote step whose work is running. */
  public static final ThreadLocal<@Nullable String> REMOTE_KEY = new ThreadLocal<>();

  private OnThread() {}
}
