package dev.idempotent.spring.endings;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Makes one cell's calls through its front. */
interface Caller {

  /** Makes the first call, and sees it through to the cell's ending. */
  void callFirst() throws Exception;

  /** Repeats the call outside any transaction, and returns its answer; see {@link Fate}. */
  String retry();

  /** Waits until the step has succeeded or failed. */
  static void awaitEnd(CompletableFuture<?> step) throws Exception {
    step.handle((result, failure) -> null).get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);
  }
}
