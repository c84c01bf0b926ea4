/** Internal: the stored form of method results. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.internal.codec;

import org.jspecify.annotations.NullMarked;
