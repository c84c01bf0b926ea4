/** A payment provider's callback, which the order's state machine makes safe to repeat. */
@NullMarked
package dev.idempotent.sample.callback;

import org.jspecify.annotations.NullMarked;
