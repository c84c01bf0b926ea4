/**
 * Internal: turns calls of annotated methods into calls of the guard. Types here may change in any
 * release.
 */
@NullMarked
package dev.idempotent.spring.aspect;

import org.jspecify.annotations.NullMarked;
