/**
 * Internal: repeat submits, one-time tokens and debouncing. Types here may change in any release.
 */
@NullMarked
package dev.idempotent.spring.internal.submit;

import org.jspecify.annotations.NullMarked;
