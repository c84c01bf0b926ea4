/** Drafts, where only the last save of a burst is written. */
@NullMarked
package dev.idempotent.sample.draft;

import org.jspecify.annotations.NullMarked;
