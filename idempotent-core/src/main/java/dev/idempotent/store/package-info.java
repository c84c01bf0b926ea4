/** Where keys are kept: the interface that a store implements, and the in-memory store. */
@NullMarked
package dev.idempotent.store;

import org.jspecify.annotations.NullMarked;
