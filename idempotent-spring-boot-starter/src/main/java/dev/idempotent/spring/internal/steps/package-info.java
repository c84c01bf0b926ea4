/** Internal: the steps of resumable operations, and their recovery. */
@NullMarked
package dev.idempotent.spring.internal.steps;

import org.jspecify.annotations.NullMarked;
