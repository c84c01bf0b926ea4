/**
 * Internal: meters, spans, events and the actuator endpoint. Types here may change in any release.
 */
@NullMarked
package dev.idempotent.spring.internal.observability;

import org.jspecify.annotations.NullMarked;
