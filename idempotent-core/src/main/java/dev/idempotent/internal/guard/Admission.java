package dev.idempotent.internal.guard;

/** The guard's decision: a {@link Claim} to run under, or an {@link Answer} instead of running. */
public sealed interface Admission permits Claim, Answer {}
