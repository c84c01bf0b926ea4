package dev.idempotent.store;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step of a walk through a store's keys.
 *
 * @param entries what holds each key that was found; there may be none although more follow
 * @param next the cursor of the next step, or null after the last. It is not empty.
 */
public record KeyPage(Map<String, Entry> entries, @Nullable String next) {}
