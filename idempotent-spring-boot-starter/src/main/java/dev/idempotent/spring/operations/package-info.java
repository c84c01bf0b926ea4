/**
 * Internal: meters, spans, events and the actuator endpoint. Types here may change in any release.
 */
@NullMarked
package dev.idempotent.spring.operations;

import org.jspecify.annotations.NullMarked;
