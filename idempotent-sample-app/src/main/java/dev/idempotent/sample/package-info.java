/**
 * A small shop, with a package for each feature. It has no login, so requests name their user;
 * amounts are in cents.
 */
@NullMarked
package dev.idempotent.sample;

import org.jspecify.annotations.NullMarked;
