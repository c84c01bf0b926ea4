/** Internal: from a call's arguments and caller to its key. */
@NullMarked
package dev.idempotent.spring.internal.key;

import org.jspecify.annotations.NullMarked;
