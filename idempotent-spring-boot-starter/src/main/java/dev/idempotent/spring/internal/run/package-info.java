/**
 * Internal: what every front needs to make a call of the guard. Types here may change in any
 * release.
 */
@NullMarked
package dev.idempotent.spring.internal.run;

import org.jspecify.annotations.NullMarked;
