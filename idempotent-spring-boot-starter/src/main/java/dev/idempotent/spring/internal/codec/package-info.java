/** Internal: the stored form of method results. */
@NullMarked
package dev.idempotent.spring.internal.codec;

import org.jspecify.annotations.NullMarked;
