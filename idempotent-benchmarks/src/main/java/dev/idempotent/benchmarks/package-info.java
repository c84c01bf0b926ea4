/** Measures the guard beside a bare {@code SET NX} and its peers. Start with {@code Report}. */
@NullMarked
package dev.idempotent.benchmarks;

import org.jspecify.annotations.NullMarked;
