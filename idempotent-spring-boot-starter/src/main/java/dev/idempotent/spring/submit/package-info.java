/**
 * Internal: repeat submits, one-time tokens and debouncing. Types here may change in any release.
 */
@NullMarked
package dev.idempotent.spring.submit;

import org.jspecify.annotations.NullMarked;
