/** Products and their stock, under an optimistic lock. */
@NullMarked
package dev.idempotent.sample.product;

import org.jspecify.annotations.NullMarked;
