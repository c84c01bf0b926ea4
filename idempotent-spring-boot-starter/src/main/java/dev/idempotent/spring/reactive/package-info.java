/**
 * Internal: {@code Mono} and {@code Flux}, and requests and errors on WebFlux. Types here may
 * change in any release.
 */
@NullMarked
package dev.idempotent.spring.reactive;

import org.jspecify.annotations.NullMarked;
