/** Internal: guarded endpoints in springdoc's document. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.internal.http.openapi;

import org.jspecify.annotations.NullMarked;
