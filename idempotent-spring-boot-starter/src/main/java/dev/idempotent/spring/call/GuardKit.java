package dev.idempotent.spring.call;

import dev.idempotent.guard.Guard;
import dev.idempotent.spring.key.Callers;
import dev.idempotent.spring.key.StoreKeys;

/** The guard, and the application's choices that go into each call of it. */
public record GuardKit(
    Guard guard,
    Settings settings,
    CallContexts contexts,
    Callers callers,
    StoreKeys keys,
    Wordings wordings,
    Failures failures) {}
