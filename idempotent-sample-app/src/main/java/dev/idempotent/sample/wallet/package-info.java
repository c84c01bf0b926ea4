/** Each user's balance, which payments, refunds and coupons change. */
@NullMarked
package dev.idempotent.sample.wallet;

import org.jspecify.annotations.NullMarked;
