/** Internal: what Spring's transactions did with a call's work. */
@NullMarked
package dev.idempotent.spring.internal.tx;

import org.jspecify.annotations.NullMarked;
