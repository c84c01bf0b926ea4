package dev.idempotent.spring.internal.messaging;

import com.rabbitmq.client.Channel;
import dev.idempotent.Idempotency;
import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.UUID;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.DirectRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.retry.RejectAndDontRequeueRecoverer;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.annotation.Transactional;

/** A listener for each way in which applications set up RabbitMQ. */
class RabbitListeners {
  @Autowired Work work;
  @Autowired Shipping shipping;
  @Autowired Factories factories;

  @RabbitListener(id = "plain", queues = "plain")
  @Idempotent(name = "plain", key = "#id", keepOn = IOException.class)
  public void plain(String id) {
    work.run(id);
  }

  @RabbitListener(id = "strict", queues = "strict", containerFactory = "strict", concurrency = "2")
  @Idempotent(name = "strict", key = "#id", keepOn = IOException.class)
  public void strict(String id) {
    work.run(id);
  }

  @RabbitListener(id = "manual", queues = "manual", ackMode = "MANUAL", containerFactory = "strict")
  @Idempotent(name = "manual", key = "#id")
  public void manual(String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag)
      throws IOException {
    try {
      work.run(id);
      channel.basicAck(tag, false);
    } catch (IllegalStateException failure) {
      work.note(id, "nack");
      channel.basicNack(tag, false, true);
    }
  }

  @RabbitListener(id = "service", queues = "service", containerFactory = "strict")
  public void onOrderPaid(String orderNo) {
    shipping.ship(orderNo);
  }

  @RabbitListener(id = "cumulative", queues = "cumulative", ackMode = "MANUAL")
  @Idempotent(name = "cumulative", key = "#id")
  public void cumulative(String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
    work.run(id);
    work.acks.put(id, () -> ackUpTo(channel, tag));
    if (id.startsWith("last-")) {
      ackUpTo(channel, tag);
    }
  }

  @RabbitListener(
      id = "forgiving",
      queues = "forgiving",
      ackMode = "MANUAL",
      errorHandler = "acknowledging")
  public void forgiving(String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
    shipping.ship(id);
    ackUpTo(channel, tag);
  }

  @RabbitListener(id = "crossing", queues = "crossing", containerFactory = "strict")
  @Transactional
  public void crossing(String lines) {
    List.of(lines.split(",")).forEach(shipping::shipLine);
  }

  @RabbitListener(id = "catching", queues = "catching", ackMode = "MANUAL")
  @Idempotent(name = "catching", key = "#id", lease = "1s")
  @Transactional
  public void catching(String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
    try {
      work.run(id);
      ackUpTo(channel, tag);
    } catch (IllegalStateException failure) {
      work.note(id, "logged");
    }
  }

  @RabbitListener(id = "handing", queues = "handing", ackMode = "MANUAL")
  @Idempotent(name = "handing", key = "#id", lease = "3s")
  public void handing(String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
    work.run(id);
    work.acks.put(id, () -> ackUpTo(channel, tag));
  }

  @RabbitListener(id = "forwarding", queues = "forwarding", containerFactory = "forwarding")
  @Idempotent(name = "forwarding", key = "#id")
  public void forwarding(String id) {
    factories.sendInTransaction("", id);
    work.run(id);
  }

  @RabbitListener(queues = "forwarding-direct", containerFactory = "forwardingDirect")
  @RabbitListener(queues = "forwarding-managed", containerFactory = "forwardingManaged")
  @RabbitListener(queues = "forwarding-pairs", containerFactory = "forwardingPairs")
  @Idempotent(key = "#id")
  public void forwardingOtherwise(String id) {
    forwarding(id);
  }

  @RabbitListener(queues = "forwarding-manual", containerFactory = "forwarding", ackMode = "MANUAL")
  @Idempotent(key = "#id")
  public void forwardingManually(
      String id, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
    ackUpTo(channel, tag);
    forwarding(id);
  }

  private static void ackUpTo(Channel channel, long tag) {
    try {
      channel.basicAck(tag, true);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @RabbitListener(id = "swallowing", queues = "swallowing", errorHandler = "swallow")
  @Idempotent(name = "swallowing", key = "#id")
  public void swallowing(String id) {
    work.run(id);
  }

  @RabbitListener(id = "retrying", queues = "retrying", containerFactory = "retrying")
  @Idempotent(name = "retrying", key = "#id")
  public void retrying(String id) {
    work.run(id);
  }

  @RabbitListener(id = "direct", queues = "direct", containerFactory = "direct")
  @Idempotent(name = "direct", key = "#id")
  public void direct(String id) {
    work.run(id);
  }

  @RabbitListener(id = "transacted", queues = "transacted", containerFactory = "transacted")
  @Idempotent(name = "transacted", key = "#id")
  public void transacted(String id) {
    work.run(id);
  }

  @RabbitListener(id = "quorum", queues = "quorum", containerFactory = "strict")
  @Idempotent(name = "quorum", key = "#id")
  public void quorum(String id) {
    work.run(id);
  }

  @RabbitListener(queues = "rejecting", containerFactory = "strict")
  @Idempotent(key = "#id", onDuplicate = OnDuplicate.REJECT)
  public void rejecting(String id) {
    work.run(id);
  }

  @RabbitListener(queues = "asking-by-header", containerFactory = "strict")
  @SendTo("answers")
  @Idempotent(key = "header('event-id')", onDuplicate = OnDuplicate.REPLAY)
  public String askingByHeader(String id) {
    work.run(id);
    return id;
  }

  @RabbitListener(queues = "by-header", containerFactory = "strict")
  @Idempotent(key = "header('event-id')")
  public void byHeader(String id) {
    work.run(id);
  }

  @RabbitListener(queues = "keyless", ackMode = "MANUAL", containerFactory = "strict")
  @RabbitListener(queues = "keyless-retried", ackMode = "MANUAL", containerFactory = "retrying")
  @Idempotent(key = "header('absent')")
  public void keyless(String id) {
    work.run(id);
  }

  @RabbitListener(queues = "proceeding")
  @Idempotent(name = "proceeding", key = "#id")
  public void proceeding(String id) {
    work.run(id);
  }

  @RabbitListener(id = "asking", queues = "asking", ackMode = "MANUAL", containerFactory = "strict")
  @SendTo("answers")
  @Idempotent(key = "#id", onDuplicate = OnDuplicate.REPLAY)
  public String asking(
      String id, Message message, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag)
      throws IOException {
    work.run(id);
    channel.basicAck(tag, false);
    return id;
  }

  @RabbitListener(queues = "answers")
  public void answers(String id) {
    work.note(id, "answer");
  }

  @RabbitListener(queues = "dead")
  public void dead(String id) {
    work.note(id, "dead");
  }

  @RabbitListener(queues = "unguarded")
  public void unguarded(String id, @Header(MessageHeaders.ID) UUID deliveryId) {
    work.note(id, deliveryId.toString());
    work.run(id);
  }

  @OnTwoAnonymousQueues
  @Idempotent(key = "#id")
  public void broadcast(String id, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) {
    work.note(id, queue);
  }

  @Retention(RetentionPolicy.RUNTIME)
  @RabbitListener(
      bindings =
          @QueueBinding(value = @Queue, exchange = @Exchange(name = "news", type = "fanout")))
  @RabbitListener(
      bindings =
          @QueueBinding(value = @Queue, exchange = @Exchange(name = "news", type = "fanout")))
  @interface OnTwoAnonymousQueues {}

  @RabbitListener(queues = "refunds")
  @Idempotent(name = "refund", key = "#messageId")
  public void refund(String orderNo, @Header(AmqpHeaders.MESSAGE_ID) String messageId) {
    work.run(orderNo);
  }

  @RabbitListener(id = "handlers", queues = "handlers")
  static class Handlers {
    @Autowired Work work;

    @RabbitHandler
    @Idempotent(name = "handlers", key = "#id")
    public void text(String id) {
      work.run(id);
    }

    @RabbitHandler
    public void number(Integer other) {}
  }

  /** The manual's way to guard a batch. */
  static class Batches {
    @Autowired Work work;
    @Autowired Idempotency idempotency;

    @RabbitListener(
        id = "batched",
        queues = "batched",
        containerFactory = "batches",
        autoStartup = "false")
    public void shipAll(List<String> orderNos) throws InterruptedException {
      for (String orderNo : orderNos) {
        try {
          idempotency.operation("ship@batched").runOnce(orderNo, () -> work.run(orderNo));
        } catch (IdempotencyException refusal) {
          if (refusal.getRetryAfter() == null) {
            throw refusal;
          }
          Thread.sleep(refusal.getRetryAfter().toMillis());
          throw new ImmediateRequeueAmqpException("Not shipped yet");
        }
      }
    }
  }

  static class Factories {
    @Autowired Work work;
    @Autowired ConnectionFactory connections;

    @Bean
    RabbitListenerErrorHandler swallow() {
      return (raw, channel, message, failure) -> {
        work.note((String) message.getPayload(), "error handler");
        return null;
      };
    }

    @Bean
    RabbitListenerErrorHandler acknowledging() {
      return (raw, channel, message, failure) -> {
        ackUpTo(channel, raw.getMessageProperties().getDeliveryTag());
        work.note((String) message.getPayload(), "error handler");
        return null;
      };
    }

    @Bean
    SimpleRabbitListenerContainerFactory strict() {
      SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setDefaultRequeueRejected(false);
      factory.setPrefetchCount(1);
      factory.setReceiveTimeout(100L);
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory retrying() {
      SimpleRabbitListenerContainerFactory factory = strict();
      factory.setContainerCustomizer(
          container ->
              container.setAdviceChain(
                  RetryInterceptorBuilder.stateless()
                      .recoverer(new RejectAndDontRequeueRecoverer())
                      .build()));
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory transacted() {
      SimpleRabbitListenerContainerFactory factory = strict();
      factory.setChannelTransacted(true);
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory forwarding() {
      SimpleRabbitListenerContainerFactory factory = transacted();
      factory.setDefaultRequeueRejected(true);
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory forwardingManaged() {
      SimpleRabbitListenerContainerFactory factory = forwarding();
      factory.setTransactionManager(new RabbitTransactionManager(connections));
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory forwardingPairs() {
      SimpleRabbitListenerContainerFactory factory = forwarding();
      factory.setBatchSize(2);
      factory.setReceiveTimeout(500L);
      return factory;
    }

    @Bean
    DirectRabbitListenerContainerFactory forwardingDirect() {
      DirectRabbitListenerContainerFactory factory = direct();
      factory.setChannelTransacted(true);
      factory.setMonitorInterval(200);
      return factory;
    }

    void sendInTransaction(String exchange, String body) {
      RabbitTemplate template = new RabbitTemplate(connections);
      template.setChannelTransacted(true);
      template.convertAndSend(exchange, "answers", body);
    }

    @Bean
    SimpleRabbitListenerContainerFactory batches() {
      SimpleRabbitListenerContainerFactory factory = strict();
      factory.setBatchListener(true);
      factory.setConsumerBatchEnabled(true);
      factory.setBatchSize(2);
      factory.setReceiveTimeout(2000L);
      return factory;
    }

    @Bean
    DirectRabbitListenerContainerFactory direct() {
      DirectRabbitListenerContainerFactory factory = new DirectRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setDefaultRequeueRejected(false);
      return factory;
    }
  }
}
