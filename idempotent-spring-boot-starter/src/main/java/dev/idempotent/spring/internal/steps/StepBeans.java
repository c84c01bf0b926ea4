package dev.idempotent.spring.internal.steps;

import org.springframework.context.annotation.Import;

/** Resumable operations. */
@Import({Resumables.class, Recoveries.class, UnfinishedMeters.class})
public final class StepBeans {}
