package dev.idempotent.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** This JVM's Kafka broker. Topics have two partitions, which get messages in turn. */
enum Kafka implements Broker {
  SHARED;

  private static final class Server {
    static final String ADDRESS = start();
    static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", ADDRESS));
    static final Producer<String, String> PRODUCER =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", ADDRESS), new StringSerializer(), new StringSerializer());
    static final AtomicInteger SENT = new AtomicInteger();

    private static String start() {
      EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 2);
      broker.brokerProperties(
          Map.of(
              "group.initial.rebalance.delay.ms",
              "0",
              "group.min.session.timeout.ms",
              "1000",
              "offsets.topic.num.partitions",
              "1"));
      broker.setAdminTimeout(120);
      broker.afterPropertiesSet();
      return broker.getBrokersAsString();
    }
  }

  @Override
  public List<String> properties() {
    return List.of(
        "spring.kafka.bootstrap-servers=" + Server.ADDRESS,
        "spring.cloud.stream.kafka.binder.brokers=" + Server.ADDRESS,
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.kafka.consumer.heartbeat-interval=500ms",
        "spring.kafka.consumer.properties.session.timeout.ms=4000");
  }

  @Override
  public void create(String name, String dead) throws Exception {
    Server.ADMIN.createTopics(List.of(new NewTopic(name, 2, (short) 1))).all().get();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Each test waits for the message's effect.
  public void send(String topic, String body, String eventId) {
    ProducerRecord<String, String> record =
        new ProducerRecord<>(topic, Server.SENT.incrementAndGet() % 2, null, body);
    record.headers().add("event_id", eventId.getBytes(UTF_8));
    Server.PRODUCER.send(record);
  }

  @Override
  public long backlog(String topic) throws Exception {
    Server.PRODUCER.flush();
    Map<TopicPartition, OffsetAndMetadata> committed =
        Server.ADMIN.listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata().get();
    Map<TopicPartition, OffsetSpec> latest =
        Map.of(
            new TopicPartition(topic, 0),
            OffsetSpec.latest(),
            new TopicPartition(topic, 1),
            OffsetSpec.latest());
    return Server.ADMIN.listOffsets(latest).all().get().entrySet().stream()
        .mapToLong(
            end ->
                end.getValue().offset()
                    - committed.getOrDefault(end.getKey(), new OffsetAndMetadata(0)).offset())
        .sum();
  }

  @Override
  public boolean hasConsumers(String group, int count) throws Exception {
    return Server.ADMIN
            .describeConsumerGroups(List.of(group))
            .all()
            .get()
            .get(group)
            .members()
            .stream()
            .filter(member -> !member.assignment().topicPartitions().isEmpty())
            .count()
        == count;
  }
}
