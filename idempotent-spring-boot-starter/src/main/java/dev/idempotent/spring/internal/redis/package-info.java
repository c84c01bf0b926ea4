/** Internal: the Redis store. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.internal.redis;

import org.jspecify.annotations.NullMarked;
