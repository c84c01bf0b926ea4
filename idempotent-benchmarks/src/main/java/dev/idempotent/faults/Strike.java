package dev.idempotent.faults;

import java.util.List;

/**
 * The slow card payments that were started for one fault to hit.
 *
 * @param inFlight whether, as the fault began, the provider had charged one of them that was still
 *     lingering inside its remote step
 */
record Strike(List<Long> payments, boolean inFlight) {}
