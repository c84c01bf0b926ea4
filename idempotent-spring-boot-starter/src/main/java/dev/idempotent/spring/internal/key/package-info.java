/**
 * Internal: from a call's arguments and caller to its key. Types here may change in any release.
 */
@NullMarked
package dev.idempotent.spring.internal.key;

import org.jspecify.annotations.NullMarked;
