package dev.idempotent.spring.internal.messaging;

import dev.idempotent.spring.testing.TestApp;
import java.util.List;
import java.util.Map;

/** A real broker, seen from outside the application. A topic's consumer group has its name. */
interface Broker {

  /** Returns the properties that connect an application. */
  List<String> properties();

  /** Returns an application that is connected to this broker. */
  TestApp app(Class<?>... beans);

  /** Creates topics or queues. */
  void create(List<String> names);

  /** Sends a message; successive ones go to different consumers. */
  void send(String destination, String body, Map<String, String> headers);

  default void send(String destination, String body) {
    send(destination, body, Map.of());
  }

  /** Returns how many messages a consumer that started now would get. */
  long backlog(String destination);

  /** Returns how many consumers are ready for messages. */
  long consumers(String destination);
}
