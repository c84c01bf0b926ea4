/**
 * Internal: takes a call through the guard's life cycle, whatever its front and its kind of result.
 * Start reading at {@link dev.idempotent.spring.internal.run.Driver}.
 */
@NullMarked
package dev.idempotent.spring.internal.run;

import org.jspecify.annotations.NullMarked;
