/** Engraved orders, which take longer to place than their key's ttl. */
@NullMarked
package dev.idempotent.sample.engraving;

import org.jspecify.annotations.NullMarked;
