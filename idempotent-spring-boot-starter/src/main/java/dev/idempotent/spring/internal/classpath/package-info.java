/** Internal: what the starter's dependencies switch on in the rest of the application. */
@NullMarked
package dev.idempotent.spring.internal.classpath;

import org.jspecify.annotations.NullMarked;
