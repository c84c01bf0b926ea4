/** A welcome coupon that a unique index alone limits to one for each user. */
@NullMarked
package dev.idempotent.sample.coupon;

import org.jspecify.annotations.NullMarked;
