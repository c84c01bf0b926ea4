/** Loyalty points, awarded by a RabbitMQ consumer of order events. On with the profile rabbitmq. */
@NullMarked
package dev.idempotent.sample.points;

import org.jspecify.annotations.NullMarked;
