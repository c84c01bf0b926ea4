/** Internal: our errors as HTTP responses. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.internal.http.problem;

import org.jspecify.annotations.NullMarked;
