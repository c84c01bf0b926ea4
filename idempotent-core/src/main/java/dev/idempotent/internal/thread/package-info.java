/** Internal: what runs on this thread. It depends on nothing, so the public API can read it. */
@NullMarked
package dev.idempotent.internal.thread;

import org.jspecify.annotations.NullMarked;
