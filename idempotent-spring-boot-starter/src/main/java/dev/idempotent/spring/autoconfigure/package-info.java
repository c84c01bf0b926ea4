/**
 * Wires the parts together. Only the auto-configurations' names are kept, for use in exclusions.
 */
@NullMarked
package dev.idempotent.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
