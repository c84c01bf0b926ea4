/**
 * Internal: turns Kafka and RabbitMQ messages into calls of the guard. Types here may change in any
 * release.
 */
@NullMarked
package dev.idempotent.spring.internal.messaging;

import org.jspecify.annotations.NullMarked;
