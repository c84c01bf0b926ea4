package dev.idempotent.spring.internal.observability;

import org.springframework.context.annotation.Import;

/** Meters, spans, events, the actuator endpoint and the eviction warning. */
@Import({
  GuardEvents.class,
  GuardMeters.class,
  GuardObservations.class,
  IdempotentEndpoint.class,
  KeySanitizer.class,
  EvictionCheck.class
})
public final class ObservabilityBeans {}
