/** Internal: what we take from other libraries by name. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.internal.compat;

import org.jspecify.annotations.NullMarked;
