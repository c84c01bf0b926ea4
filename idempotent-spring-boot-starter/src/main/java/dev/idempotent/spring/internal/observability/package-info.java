/** Internal: meters, spans, events and the actuator endpoint. */
@NullMarked
package dev.idempotent.spring.internal.observability;

import org.jspecify.annotations.NullMarked;
