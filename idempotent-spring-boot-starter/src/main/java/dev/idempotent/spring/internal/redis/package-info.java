/** Internal: the Redis store. */
@NullMarked
package dev.idempotent.spring.internal.redis;

import org.jspecify.annotations.NullMarked;
