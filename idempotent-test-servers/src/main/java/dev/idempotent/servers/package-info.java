/** Real servers and child processes for tests and benchmarks, on free loopback ports. */
@NullMarked
package dev.idempotent.servers;

import org.jspecify.annotations.NullMarked;
