package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.OnDuplicate;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.ManualAckListenerErrorHandler;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.backoff.FixedBackOff;

/** A listener for each way in which applications set up Kafka. */
class KafkaListeners {
  @Autowired Work work;
  @Autowired Shipping shipping;
  @Autowired Factories factories;

  @KafkaListener(id = "plain", topics = "plain")
  @Idempotent(name = "plain", key = "#id")
  public void plain(String id) {
    work.run(id);
  }

  @KafkaListener(id = "strict", topics = "strict", containerFactory = "strict", concurrency = "2")
  @Idempotent(name = "strict", key = "#id", keepOn = IOException.class)
  public void strict(String id) {
    work.run(id);
  }

  @KafkaListener(id = "manual", topics = "manual", containerFactory = "manual")
  @Idempotent(name = "manual", key = "#id")
  public void manual(String id, Acknowledgment ack) {
    try {
      work.run(id);
      ack.acknowledge();
    } catch (IllegalStateException failure) {
      work.note(id, "nack");
      ack.nack(Duration.ZERO);
    }
  }

  @KafkaListener(id = "async-acks", topics = "async-acks", containerFactory = "asyncAcks")
  @Idempotent(name = "async-acks", key = "#id")
  public void asyncAcks(String id, Acknowledgment ack) {
    work.run(id);
    ack.acknowledge();
  }

  @KafkaListener(id = "service", topics = "service", containerFactory = "strict")
  public void onOrderPaid(String orderNo) {
    shipping.ship(orderNo);
  }

  @KafkaListener(id = "cumulative", topics = "cumulative", containerFactory = "manual")
  @Idempotent(name = "cumulative", key = "#id")
  public void cumulative(String id, Acknowledgment ack) {
    work.run(id);
    work.acks.put(id, () -> ack.acknowledge());
    if (id.startsWith("last-")) {
      ack.acknowledge();
    }
  }

  @KafkaListener(id = "committing", topics = "committing", containerFactory = "manual")
  @Idempotent(name = "committing", key = "#id")
  public void committing(String id, KafkaConsumer<?, ?> consumer) {
    if (id.startsWith("last-")) {
      consumer.commitSync();
    }
  }

  @KafkaListener(
      id = "forgiving",
      topics = "forgiving",
      containerFactory = "manual",
      errorHandler = "acknowledging")
  public void forgiving(String id, Acknowledgment ack) {
    shipping.ship(id);
    ack.acknowledge();
  }

  @KafkaListener(id = "crossing", topics = "crossing", containerFactory = "asyncAcks")
  @Transactional
  public void crossing(String lines, Acknowledgment ack) {
    List.of(lines.split(",")).forEach(shipping::shipLine);
    ack.acknowledge();
  }

  @RetryableTopic(attempts = "2", numPartitions = "2", replicationFactor = "1")
  @KafkaListener(id = "later", topics = "later")
  public CompletableFuture<Void> later(String id) {
    return CompletableFuture.runAsync(() -> work.run(id));
  }

  @KafkaListener(id = "catching", topics = "catching", containerFactory = "manual")
  @Idempotent(name = "catching", key = "#id", lease = "1s")
  @Transactional
  public void catching(String id, Acknowledgment ack) {
    try {
      work.run(id);
      ack.acknowledge();
    } catch (IllegalStateException failure) {
      work.note(id, "logged");
    }
  }

  @KafkaListener(id = "handing", topics = "handing", containerFactory = "asyncAcks")
  @Idempotent(name = "handing", key = "#id", lease = "3s")
  public void handing(String id, Acknowledgment ack) {
    work.run(id);
    work.acks.put(id, () -> ack.acknowledge());
  }

  @KafkaListener(id = "forwarding", topics = "forwarding", containerFactory = "forwarding")
  @Idempotent(name = "forwarding", key = "#id")
  public void forwarding(String id) {
    factories.sendInTransaction(id);
    work.run(id);
  }

  @KafkaListener(id = "swallowing", topics = "swallowing", errorHandler = "swallow")
  @Idempotent(name = "swallowing", key = "#id")
  public void swallowing(String id) {
    work.run(id);
  }

  @RetryableTopic(attempts = "2", numPartitions = "2", replicationFactor = "1")
  @KafkaListener(id = "retrying", topics = "retrying")
  @Idempotent(name = "retrying", key = "#id")
  public void retrying(String id) {
    work.note("groups of " + id, KafkaUtils.getConsumerGroupId());
    work.run(id);
  }

  @KafkaListener(id = "hurried", topics = "hurried", properties = "max.poll.interval.ms=2000")
  @Idempotent(name = "hurried", key = "#id")
  public void hurried(String id) {
    work.run(id);
  }

  @KafkaListener(id = "seekless", topics = "seekless", containerFactory = "seekless")
  @Idempotent(name = "seekless", key = "#id")
  public void seekless(String id) {
    work.run(id);
  }

  @KafkaListener(id = "advised", topics = "advised", containerFactory = "advised")
  @Idempotent(name = "advised", key = "#id")
  public void advised(String id) {
    work.run(id);
  }

  @KafkaListener(id = "transacted", topics = "transacted", containerFactory = "transacted")
  @Idempotent(name = "transacted", key = "#id")
  public void transacted(String id) {
    work.run(id);
  }

  @KafkaListener(id = "rejecting", topics = "rejecting", containerFactory = "strict")
  @Idempotent(key = "#id", onDuplicate = OnDuplicate.REJECT)
  public void rejecting(String id) {
    work.run(id);
  }

  @KafkaListener(id = "asking-by-header", topics = "asking-by-header", containerFactory = "strict")
  @SendTo("answers")
  @Idempotent(key = "header('event-id')", onDuplicate = OnDuplicate.REPLAY)
  public String askingByHeader(String id) {
    work.run(id);
    return id;
  }

  @KafkaListener(id = "by-header", topics = "by-header", containerFactory = "strict")
  @Idempotent(key = "header('event-id')")
  public void byHeader(String id) {
    work.run(id);
  }

  @KafkaListener(id = "proceeding", topics = "proceeding")
  @Idempotent(name = "proceeding", key = "#id")
  public void proceeding(String id) {
    work.run(id);
  }

  @KafkaListener(id = "asking", topics = "asking", containerFactory = "manual")
  @SendTo("answers")
  @Idempotent(key = "#record.key()", onDuplicate = OnDuplicate.REPLAY)
  public String asking(ConsumerRecord<String, String> record, Acknowledgment ack) {
    work.run(record.value());
    ack.acknowledge();
    return record.value();
  }

  @KafkaListener(id = "answers", topics = "answers", properties = "isolation.level=read_committed")
  public void answers(String id) {
    work.note(id, "answer");
  }

  @KafkaListener(id = "dead", topics = "dead")
  public void dead(String id) {
    work.note(id, "dead");
  }

  @KafkaListener(id = "unguarded", topics = "unguarded")
  public void unguarded(String id, MessageHeaders headers) {
    work.note(id, "id " + headers.get(MessageHeaders.ID));
    work.run(id);
  }

  @ForAuditAndMail
  @Idempotent(key = "#id")
  public void twoGroups(String id) {
    work.note(id, KafkaUtils.getConsumerGroupId());
  }

  @Retention(RetentionPolicy.RUNTIME)
  @KafkaListener(topics = "events", groupId = "audit")
  @KafkaListener(topics = "events", groupId = "mail")
  @interface ForAuditAndMail {}

  @KafkaListener(id = "handlers", topics = "handlers")
  static class Handlers {
    @Autowired Work work;

    @KafkaHandler
    @Idempotent(name = "handlers", key = "#id")
    public void text(String id) {
      work.run(id);
    }

    @KafkaHandler
    public void number(Integer other) {}
  }

  interface Warehouse {
    void ship(String orderNo);
  }

  /** The manual's examples. */
  static class Documented {
    private final Warehouse warehouse;
    private final IdempotentOperation shipping;

    Documented(Work work, Idempotency idempotency) {
      warehouse = work::run;
      shipping =
          idempotency
              .operation("ship@warehouse")
              .ttl(Duration.ofHours(24))
              .lease(Duration.ofSeconds(30));
    }

    @KafkaListener(topics = "orders-paid", groupId = "warehouse")
    @Idempotent(name = "ship", key = "#orderNo")
    public void ship(String orderNo) {
      warehouse.ship(orderNo);
    }

    @KafkaListener(
        topics = "orders-batched",
        groupId = "orders-batched",
        containerFactory = "batches")
    public void shipAll(List<ConsumerRecord<String, String>> records) {
      for (ConsumerRecord<String, String> record : records) {
        try {
          shipping.runOnce(record.key(), () -> warehouse.ship(record.value()));
        } catch (RuntimeException failure) {
          throw new BatchListenerFailedException("Not shipped", failure, record);
        }
      }
    }
  }

  static class Factories {
    @Autowired Work work;
    @Autowired ConsumerFactory<Object, Object> consumers;
    @Autowired KafkaTemplate<Object, Object> template;
    private KafkaTemplate<Object, Object> transactional;

    @Bean
    KafkaListenerErrorHandler swallow() {
      return (message, failure) -> {
        work.note((String) message.getPayload(), "error handler");
        return null;
      };
    }

    @Bean
    ManualAckListenerErrorHandler acknowledging() {
      return (message, failure, consumer, ack) -> {
        ack.acknowledge();
        work.note((String) message.getPayload(), "error handler");
        return null;
      };
    }

    @Bean
    KafkaListenerContainerFactory<?> strict() {
      return factory(container -> container.setCommonErrorHandler(deadLetterAtOnce()));
    }

    @Bean
    KafkaListenerContainerFactory<?> seekless() {
      DefaultErrorHandler handler = deadLetterAtOnce();
      handler.setSeekAfterError(false);
      return factory(container -> container.setCommonErrorHandler(handler));
    }

    @Bean
    KafkaListenerContainerFactory<?> manual() {
      return factory(container -> container.getContainerProperties().setAckMode(AckMode.MANUAL));
    }

    @Bean
    KafkaListenerContainerFactory<?> asyncAcks() {
      return factory(
          container -> {
            container.getContainerProperties().setAckMode(AckMode.MANUAL);
            container.getContainerProperties().setAsyncAcks(true);
          });
    }

    @Bean
    KafkaListenerContainerFactory<?> advised() {
      MethodInterceptor swallowing =
          call -> {
            try {
              return call.proceed();
            } catch (RuntimeException swallowed) {
              return null;
            }
          };
      return factory(container -> container.getContainerProperties().setAdviceChain(swallowing));
    }

    @Bean
    KafkaListenerContainerFactory<?> transacted() {
      DefaultKafkaProducerFactory<Object, Object> producers =
          new DefaultKafkaProducerFactory<>(
              template.getProducerFactory().getConfigurationProperties());
      producers.setTransactionIdPrefix("tx-");
      return factory(
          container -> {
            container
                .getContainerProperties()
                .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
            container.setAfterRollbackProcessor(
                new DefaultAfterRollbackProcessor<>(
                    (record, failure) -> work.note((String) record.value(), "given up"),
                    new FixedBackOff(0, 0)));
          });
    }

    @Bean
    KafkaListenerContainerFactory<?> forwarding() {
      DefaultKafkaProducerFactory<Object, Object> producers =
          new DefaultKafkaProducerFactory<>(
              template.getProducerFactory().getConfigurationProperties());
      producers.setTransactionIdPrefix("forwarding-");
      transactional = new KafkaTemplate<>(producers);
      return factory(
          container ->
              container
                  .getContainerProperties()
                  .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit waits for it.
    void sendInTransaction(String body) {
      transactional.send("answers", body);
    }

    @Bean
    KafkaListenerContainerFactory<?> batches() {
      DefaultErrorHandler handler = new DefaultErrorHandler();
      handler.setBackOffFunction(
          (record, failure) ->
              failure.getCause() instanceof IdempotencyException refusal
                      && refusal.getRetryAfter() != null
                  ? new FixedBackOff(250, FixedBackOff.UNLIMITED_ATTEMPTS)
                  : null);
      ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
          factory(container -> container.setCommonErrorHandler(handler));
      factory.setBatchListener(true);
      return factory;
    }

    private DefaultErrorHandler deadLetterAtOnce() {
      return new DefaultErrorHandler(
          new DeadLetterPublishingRecoverer(
              template, (record, failure) -> new TopicPartition("dead", 0)),
          new FixedBackOff(0, 0));
    }

    private ConcurrentKafkaListenerContainerFactory<Object, Object> factory(
        Consumer<ConcurrentMessageListenerContainer<Object, Object>> customizer) {
      ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
          new ConcurrentKafkaListenerContainerFactory<>();
      factory.setConsumerFactory(consumers);
      factory.setReplyTemplate(template);
      factory.getContainerProperties().setPollTimeout(200);
      factory.setContainerCustomizer(customizer::accept);
      return factory;
    }
  }
}
