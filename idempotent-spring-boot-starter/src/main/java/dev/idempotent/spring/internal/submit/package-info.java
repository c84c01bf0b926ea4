/** Internal: repeat submits, one-time tokens and debouncing. */
@NullMarked
package dev.idempotent.spring.internal.submit;

import org.jspecify.annotations.NullMarked;
