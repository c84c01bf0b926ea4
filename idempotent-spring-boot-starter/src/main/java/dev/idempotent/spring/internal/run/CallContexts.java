package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;

/** Finds where the call on this thread comes from. */
@FunctionalInterface
public interface CallContexts {

  /** Returns the context, which is to be read on this thread only. */
  CallContext current();
}
