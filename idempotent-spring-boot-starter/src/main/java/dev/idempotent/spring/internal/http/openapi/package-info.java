/** Internal: guarded endpoints in springdoc's document. */
@NullMarked
package dev.idempotent.spring.internal.http.openapi;

import org.jspecify.annotations.NullMarked;
