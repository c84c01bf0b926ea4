/** A purchase with no order number, guarded by user and product for a few seconds. */
@NullMarked
package dev.idempotent.sample.buynow;

import org.jspecify.annotations.NullMarked;
