/**
 * Internal: reads annotations and properties, once, into a {@link
 * dev.idempotent.spring.internal.policy.Policy}, and makes all start-up checks.
 */
@NullMarked
package dev.idempotent.spring.internal.policy;

import org.jspecify.annotations.NullMarked;
