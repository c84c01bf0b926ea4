/** Internal: the front for {@code @Idempotent} methods and for blocks of code. */
@NullMarked
package dev.idempotent.spring.internal.method;

import org.jspecify.annotations.NullMarked;
