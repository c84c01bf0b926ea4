package dev.idempotent.brokers;

import java.util.List;

/** A real broker, seen from outside the application. A topic's consumer group has its name. */
interface Broker {
  /** Returns the properties that connect an application. */
  List<String> properties();

  /** Creates a topic or queue, whose failed messages soon go to {@code dead}. */
  void create(String name, String dead) throws Exception;

  /** Sends a message with the header event_id; successive ones go to different consumers. */
  void send(String destination, String body, String eventId) throws Exception;

  /**
   * Returns how many messages are not acknowledged. RabbitMQ leaves out those that a consumer has.
   */
  long backlog(String destination) throws Exception;

  /** Returns whether this many applications get messages. */
  boolean hasConsumers(String destination, int count) throws Exception;

  default long deadLetters(String destination, String dead) throws Exception {
    return backlog(dead);
  }
}
