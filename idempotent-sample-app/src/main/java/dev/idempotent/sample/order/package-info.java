/** Orders: placed once for each user and order number, then moved on by a state machine. */
@NullMarked
package dev.idempotent.sample.order;

import org.jspecify.annotations.NullMarked;
