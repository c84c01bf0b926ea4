/** Refunds, paid once even if Redis loses its keys. */
@NullMarked
package dev.idempotent.sample.refund;

import org.jspecify.annotations.NullMarked;
