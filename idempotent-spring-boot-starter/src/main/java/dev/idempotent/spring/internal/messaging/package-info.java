/** Internal: turns brokers' messages into calls of the guard. */
@NullMarked
package dev.idempotent.spring.internal.messaging;

import org.jspecify.annotations.NullMarked;
