/** Payments that a client can retry with an Idempotency-Key header. */
@NullMarked
package dev.idempotent.sample.payment;

import org.jspecify.annotations.NullMarked;
