/** Annotations for HTTP handlers: the {@code Idempotency-Key} header, forms and bursts. */
@NullMarked
package dev.idempotent.spring.web;

import org.jspecify.annotations.NullMarked;
