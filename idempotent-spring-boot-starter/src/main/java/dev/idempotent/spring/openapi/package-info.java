/** Internal: guarded endpoints in springdoc's document. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.openapi;

import org.jspecify.annotations.NullMarked;
