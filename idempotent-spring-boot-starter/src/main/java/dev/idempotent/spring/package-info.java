/**
 * What an application can plug in: who calls, which tenant, what is a failure, how results are
 * kept.
 */
@NullMarked
package dev.idempotent.spring;

import org.jspecify.annotations.NullMarked;
