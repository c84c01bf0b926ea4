/** A server-rendered form with a one-time token and an order number made beforehand. */
@NullMarked
package dev.idempotent.sample.checkout;

import org.jspecify.annotations.NullMarked;
