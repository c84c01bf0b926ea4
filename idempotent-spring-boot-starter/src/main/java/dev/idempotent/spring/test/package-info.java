/** The guard in an application's own tests, with no Redis. */
@NullMarked
package dev.idempotent.spring.test;

import org.jspecify.annotations.NullMarked;
