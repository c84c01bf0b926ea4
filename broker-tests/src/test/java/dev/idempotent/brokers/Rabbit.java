package dev.idempotent.brokers;

import dev.idempotent.servers.RabbitServer;
import java.util.List;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/** This JVM's RabbitMQ broker. */
final class Rabbit implements Broker {

  private final RabbitServer server = RabbitServer.shared();
  private final RabbitTemplate template =
      new RabbitTemplate(new CachingConnectionFactory(server.host(), server.port()));
  private final RabbitAdmin admin = new RabbitAdmin(template);

  @Override
  public List<String> properties() {
    return List.of(
        "spring.rabbitmq.host=" + server.host(),
        "spring.rabbitmq.port=" + server.port(),
        "spring.rabbitmq.listener.simple.default-requeue-rejected=false");
  }

  @Override
  public void create(String name, String dead) {
    admin.declareQueue(
        QueueBuilder.durable(name).deadLetterExchange("").deadLetterRoutingKey(dead).build());
  }

  @Override
  public void send(String queue, String body, String eventId) {
    template.convertAndSend(
        queue,
        (Object) body,
        message -> {
          message.getMessageProperties().setHeader("event_id", eventId);
          return message;
        });
  }

  @Override
  public long backlog(String queue) {
    return admin.getQueueInfo(queue).getMessageCount();
  }

  @Override
  public boolean hasConsumers(String queue, int count) {
    return admin.getQueueInfo(queue).getConsumerCount() == count;
  }
}
