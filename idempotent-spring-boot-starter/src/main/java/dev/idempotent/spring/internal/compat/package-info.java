/** Internal: what we take from other libraries by name. */
@NullMarked
package dev.idempotent.spring.internal.compat;

import org.jspecify.annotations.NullMarked;
