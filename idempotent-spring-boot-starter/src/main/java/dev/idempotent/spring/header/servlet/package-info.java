/** Internal: the Idempotency-Key header on Spring MVC. Types here may change in any release. */
@NullMarked
package dev.idempotent.spring.header.servlet;

import org.jspecify.annotations.NullMarked;
