/**
 * The demonstration around the shop: its page, its controls and the unguarded endpoints. Nothing
 * here is meant to be copied, and the shop does not depend on it.
 */
@NullMarked
package dev.idempotent.sample.demo;

import org.jspecify.annotations.NullMarked;
