/**
 * Internal: the Idempotency-Key header, as far as it is the same on every web stack. Types here may
 * change in any release.
 */
@NullMarked
package dev.idempotent.spring.internal.http;

import org.jspecify.annotations.NullMarked;
