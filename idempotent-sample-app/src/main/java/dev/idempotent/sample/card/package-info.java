/** A card payment of three steps, which happens once wherever it is cut. */
@NullMarked
package dev.idempotent.sample.card;

import org.jspecify.annotations.NullMarked;
