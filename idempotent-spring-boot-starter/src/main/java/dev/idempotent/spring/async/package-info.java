/**
 * Internal: futures, callables and {@code @Async} methods, whose work outlasts the call. Types here
 * may change in any release.
 */
@NullMarked
package dev.idempotent.spring.async;

import org.jspecify.annotations.NullMarked;
