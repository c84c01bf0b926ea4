package dev.idempotent.store;

import java.time.Duration;

/**
 * What a store holds under a key.
 *
 * @param state how far the holder has come
 * @param owner the holder's token
 * @param silence while running, the time since the claim or its last renewal; else zero
 * @param result what the holder stored on completion, or empty; not to be modified
 */
@SuppressWarnings("ArrayRecordComponent") // Results can be large, so they are not copied.
public record Entry(State state, long owner, Duration silence, byte[] result) {}
