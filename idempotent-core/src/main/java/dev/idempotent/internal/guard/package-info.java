/**
 * Internal: the one life cycle. Start with {@link dev.idempotent.internal.guard.Guard}. Types here
 * are public only for the starter, and may change in any release.
 */
@NullMarked
package dev.idempotent.internal.guard;

import org.jspecify.annotations.NullMarked;
