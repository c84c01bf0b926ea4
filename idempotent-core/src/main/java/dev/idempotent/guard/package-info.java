/**
 * Internal: the one life cycle. Start with {@link dev.idempotent.guard.Guard}. Types here are
 * public only for the starter, and may change in any release.
 */
@NullMarked
package dev.idempotent.guard;

import org.jspecify.annotations.NullMarked;
