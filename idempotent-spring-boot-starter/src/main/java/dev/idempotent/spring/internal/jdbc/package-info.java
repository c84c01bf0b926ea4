/**
 * Internal: the database table, as the record behind {@code durable} and as a store. Types here may
 * change in any release.
 */
@NullMarked
package dev.idempotent.spring.internal.jdbc;

import org.jspecify.annotations.NullMarked;
