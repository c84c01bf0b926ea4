package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The caller's transaction, as seen by work that starts in it and ends on another thread. The key
 * completes once both are through. A rollback undoes the first part of the work only, so it leaves
 * the outcome unknown.
 */
public final class OutlivedTransaction implements CallerTransaction {

  /** We enlist only to hear of the end, under a key that no call has. */
  private static final String NO_KEY = "";

  private static final Entry NO_ENTRY = new Entry(State.RUNNING, 0, Duration.ZERO, new byte[0]);

  private final CompletableFuture<Ending> ending = new CompletableFuture<>();

  private OutlivedTransaction() {}

  /** Returns the call, tied to this thread's transaction and to no other thread's. */
  public static Call around(Call call) {
    OutlivedTransaction outlived = new OutlivedTransaction();
    return call.in(call.transaction().enlist(NO_KEY, NO_ENTRY, outlived::end) ? outlived : NONE);
  }

  private CompletableFuture<?> end(Ending how) {
    ending.complete(how == Ending.COMMITTED ? how : Ending.UNKNOWN);
    return ending;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Until it is written, the claim keeps others out.
  public boolean enlist(String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
    if (ending.getNow(Ending.UNKNOWN) == Ending.COMMITTED) {
      return false;
    }
    ending.thenCompose(settle::apply);
    return true;
  }

  @Override
  public @Nullable Entry enlisted(String key) {
    return null;
  }
}
