package dev.idempotent.spring.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import dev.idempotent.Idempotent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.MatchAlwaysTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Batch listeners of each form. Each has one name for its destination, its container and its group.
 */
class RecordListeners {
  @Autowired Seen seen;
  @Autowired JdbcTemplate sql;

  @KafkaListener(id = "b-payloads", topics = "b-payloads", containerFactory = "whole")
  @Idempotent(name = "b", key = "#keys", condition = "#bodies != 'free'")
  public void payloads(
      List<String> bodies,
      @Header(KafkaHeaders.RECEIVED_KEY) List<String> keys,
      @Header(KafkaHeaders.OFFSET) List<Long> offsets) {
    seen.got(
        "b-payloads",
        IntStream.range(0, offsets.size()).mapToObj(i -> bodies.get(i) + offsets.get(i)).toList(),
        keys);
  }

  @KafkaListener(id = "b-poll", topics = "b-poll", containerFactory = "whole")
  @Idempotent(name = "b", key = "header('event')")
  public void poll(ConsumerRecords<String, String> records) {
    List<String> bodies = new ArrayList<>();
    records.forEach(record -> bodies.add(record.value()));
    seen.got("b-poll", bodies, records);
  }

  @KafkaListener(id = "b-messages", topics = "b-messages", containerFactory = "whole")
  @Idempotent(name = "b", key = "#messages.payload")
  public void messages(List<Message<String>> messages) {
    seen.got("b-messages", messages.stream().map(Message::getPayload).toList(), messages);
  }

  @KafkaListener(id = "b-waiting", topics = "b-waiting", containerFactory = "retrying")
  @Idempotent(name = "b", key = "#ids")
  public void waiting(List<String> ids) {
    seen.got("b-waiting", ids, ids);
  }

  @KafkaListener(id = "b-durable", topics = "b-durable", containerFactory = "whole")
  @Idempotent(name = "b", key = "#records.value()", durable = true)
  @Transactional
  public void durable(List<ConsumerRecord<String, String>> records) {
    records.forEach(record -> sql.update("INSERT INTO booked VALUES (?)", record.value()));
    seen.got("b-durable", records.stream().map(ConsumerRecord::value).toList(), records);
  }

  @KafkaListener(id = "b-manual", topics = "b-manual", containerFactory = "byHand")
  @Idempotent(name = "b", key = "#ids", durable = true)
  @Transactional
  public void manual(List<String> ids, Acknowledgment ack) {
    if (!seen.got("b-manual", ids, ack)) {
      ack.acknowledge();
    }
  }

  @KafkaListener(id = "b-transacted", topics = "b-transacted", containerFactory = "transacted")
  @Idempotent(name = "b", key = "#ids")
  public void transacted(List<String> ids) {
    seen.got("b-transacted", ids, ids);
  }

  @RabbitListener(id = "q-auto", queues = "q-auto", containerFactory = "queued")
  @Idempotent(name = "b", key = "header('event')")
  public void auto(List<String> bodies) {
    seen.got("q-auto", bodies, bodies);
  }

  @RabbitListener(id = "q-advised", queues = "q-advised", containerFactory = "queuedWithAdvice")
  @Idempotent(name = "b", key = "header('event')")
  public void advised(List<String> bodies) {}

  @Bean
  static SimpleRabbitListenerContainerFactory queuedWithAdvice(
      Factories factories, TransactionManager database) {
    SimpleRabbitListenerContainerFactory factory = factories.queued();
    factory.setAdviceChain(
        new TransactionInterceptor(database, new MatchAlwaysTransactionAttributeSource()));
    return factory;
  }

  @RabbitListener(
      id = "q-transacted",
      queues = "q-transacted",
      containerFactory = "queuedInTransactions")
  @Idempotent(name = "b", key = "#ids")
  public void transacted(List<String> ids, Channel channel) {
    seen.got("q-transacted", ids, channel);
  }

  @RabbitListener(
      id = "q-manual",
      queues = "q-manual",
      containerFactory = "queued",
      ackMode = "MANUAL")
  @Idempotent(name = "b", key = "#messages.messageProperties.headers['event']")
  public void manual(List<org.springframework.amqp.core.Message> messages, Channel channel)
      throws IOException {
    List<String> bodies =
        messages.stream().map(message -> new String(message.getBody(), UTF_8)).toList();
    boolean scripted = seen.got("q-manual", bodies, channel);
    long last = messages.get(messages.size() - 1).getMessageProperties().getDeliveryTag();
    if (scripted) {
      channel.basicAck(messages.get(0).getMessageProperties().getDeliveryTag(), false);
      channel.basicNack(last, true, true);
    } else {
      channel.basicAck(last, true);
    }
  }

  /** The batches that each listener got, and the records that were given up. */
  static class Seen {
    final Map<String, Consumer<Object>> nextCall = new ConcurrentHashMap<>();
    private final Map<String, List<String>> notes = new ConcurrentHashMap<>();

    /** Returns whether a test had set what this call does with {@code means}. */
    boolean got(String listener, List<String> bodies, Object means) {
      notes(listener).add(String.join(" ", bodies));
      Consumer<Object> step = nextCall.remove(listener);
      if (step != null) {
        step.accept(means);
      }
      return step != null;
    }

    List<String> notes(String listener) {
      return notes.computeIfAbsent(listener, first -> new CopyOnWriteArrayList<>());
    }
  }

  static class Factories {
    @Autowired Seen seen;
    @Autowired ConsumerFactory<Object, Object> consumers;
    @Autowired ProducerFactory<Object, Object> producers;
    @Autowired ConnectionFactory connections;
    KafkaTemplate<Object, Object> transactional;

    @Bean
    ConcurrentKafkaListenerContainerFactory<Object, Object> whole() {
      return givingUpAfter(0);
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<Object, Object> retrying() {
      return givingUpAfter(1);
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<Object, Object> byHand() {
      var factory = givingUpAfter(0);
      factory.getContainerProperties().setAckMode(AckMode.MANUAL_IMMEDIATE);
      return factory;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<Object, Object> transacted() {
      var own = new DefaultKafkaProducerFactory<>(producers.getConfigurationProperties());
      own.setTransactionIdPrefix("batches-");
      transactional = new KafkaTemplate<>(own);
      var factory = kafka();
      factory
          .getContainerProperties()
          .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(own));
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory queued() {
      SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setAutoStartup(false);
      factory.setBatchListener(true);
      factory.setConsumerBatchEnabled(true);
      factory.setBatchSize(10);
      factory.setReceiveTimeout(300L);
      factory.setDefaultRequeueRejected(false);
      return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory queuedInTransactions() {
      SimpleRabbitListenerContainerFactory factory = queued();
      factory.setChannelTransacted(true);
      return factory;
    }

    private ConcurrentKafkaListenerContainerFactory<Object, Object> givingUpAfter(int retries) {
      var factory = kafka();
      factory.setCommonErrorHandler(
          new DefaultErrorHandler(
              (record, failure) -> seen.notes(record.topic()).add("dead " + record.value()),
              new FixedBackOff(0, retries)));
      return factory;
    }

    private ConcurrentKafkaListenerContainerFactory<Object, Object> kafka() {
      var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
      factory.setConsumerFactory(consumers);
      factory.setAutoStartup(false);
      factory.setBatchListener(true);
      factory.getContainerProperties().setPollTimeout(100);
      return factory;
    }
  }
}
