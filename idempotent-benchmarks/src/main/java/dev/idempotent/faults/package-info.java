/** The fault run, which docs/faults.md describes. */
@NullMarked
package dev.idempotent.faults;

import org.jspecify.annotations.NullMarked;
