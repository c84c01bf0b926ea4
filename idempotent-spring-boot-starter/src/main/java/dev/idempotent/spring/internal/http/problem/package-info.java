/** Internal: our errors as HTTP responses. */
@NullMarked
package dev.idempotent.spring.internal.http.problem;

import org.jspecify.annotations.NullMarked;
