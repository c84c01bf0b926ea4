package dev.idempotent.compatibility.release;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/**
 * Marks tests that need the release's commit. Without it they fail, unless scripts/test has said
 * that it is missing and has set the property.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(
    named = "release.absent",
    matches = "true",
    disabledReason = "This copy lacks the release's commit.")
@interface ReleaseGate {}
