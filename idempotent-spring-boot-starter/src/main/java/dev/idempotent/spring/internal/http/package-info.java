/** Internal: the Idempotency-Key header, on Spring MVC and WebFlux. */
@NullMarked
package dev.idempotent.spring.internal.http;

import org.jspecify.annotations.NullMarked;
