/** Internal: our errors as HTTP responses. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.problem;

import org.jspecify.annotations.NullMarked;
