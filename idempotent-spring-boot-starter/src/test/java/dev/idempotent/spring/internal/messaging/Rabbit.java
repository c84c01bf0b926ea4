package dev.idempotent.spring.internal.messaging;

import dev.idempotent.servers.RabbitServer;
import dev.idempotent.spring.testing.TestApp;
import java.util.List;
import java.util.Map;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/** This JVM's RabbitMQ broker. Every queue dead-letters to the queue "dead". */
enum Rabbit implements Broker {
  SHARED;

  private static final class Client {
    static final RabbitServer SERVER = RabbitServer.shared();
    static final RabbitTemplate TEMPLATE =
        new RabbitTemplate(new CachingConnectionFactory(SERVER.host(), SERVER.port()));
    static final RabbitAdmin ADMIN = new RabbitAdmin(TEMPLATE);
  }

  @Override
  public List<String> properties() {
    return List.of(
        "spring.rabbitmq.host=" + Client.SERVER.host(),
        "spring.rabbitmq.port=" + Client.SERVER.port());
  }

  @Override
  public TestApp app(Class<?>... beans) {
    return TestApp.of(beans).with("Rabbit").properties(properties().toArray(String[]::new));
  }

  @Override
  public void create(List<String> names) {
    for (String name : names) {
      QueueBuilder queue =
          QueueBuilder.durable(name).deadLetterExchange("").deadLetterRoutingKey("dead");
      if (name.equals("quorum")) {
        // Fewer deliveries than a waiting message has attempts.
        queue.quorum().deliveryLimit(2);
      }
      Client.ADMIN.declareQueue(queue.build());
    }
  }

  @Override
  public void send(String queue, String body, Map<String, String> headers) {
    publish("", queue, body, headers);
  }

  void publish(String exchange, String routingKey, String body, Map<String, String> headers) {
    Client.TEMPLATE.convertAndSend(
        exchange,
        routingKey,
        body,
        message -> {
          message.getMessageProperties().setMessageId(body);
          headers.forEach(message.getMessageProperties()::setHeader);
          return message;
        });
  }

  @Override
  public long backlog(String queue) {
    return Client.ADMIN.getQueueInfo(queue).getMessageCount();
  }

  @Override
  public long consumers(String queue) {
    return Client.ADMIN.getQueueInfo(queue).getConsumerCount();
  }
}
