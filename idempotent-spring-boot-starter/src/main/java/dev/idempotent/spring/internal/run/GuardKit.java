package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.StoreKeys;

/** The guard, and the application's choices that go into each call of it. */
public record GuardKit(
    Guard guard,
    Settings settings,
    CallContexts contexts,
    Callers callers,
    StoreKeys keys,
    Wordings wordings,
    Failures failures) {}
