/** Internal: the database table, as the record behind {@code durable} and as a store. */
@NullMarked
package dev.idempotent.spring.internal.jdbc;

import org.jspecify.annotations.NullMarked;
