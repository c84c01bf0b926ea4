/** Internal: the Idempotency-Key header on WebFlux. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.header.reactive;

import org.jspecify.annotations.NullMarked;
