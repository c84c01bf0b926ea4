/** Internal: the {@code idempotent.*} properties. Their names are kept; these types may change. */
@NullMarked
package dev.idempotent.spring.internal.policy;

import org.jspecify.annotations.NullMarked;
