package dev.idempotent.spring.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.servers.Tier;
import dev.idempotent.spring.testing.TestApp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** This JVM's Kafka broker. Topics have two partitions, which get messages in turn. */
enum Kafka implements Broker {
  SHARED;

  private static final int PARTITIONS = 2;

  private static final class Server {
    static final String ADDRESS = start();
    static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", ADDRESS));
    static final Producer<String, String> PRODUCER =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", ADDRESS), new StringSerializer(), new StringSerializer());
    static final Map<String, Integer> SENT = new ConcurrentHashMap<>();

    private static String start() {
      Tier.refuseIfQuick("Kafka");
      EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, PARTITIONS);
      broker.brokerProperties(
          Map.of(
              "group.initial.rebalance.delay.ms", "0",
              "group.min.session.timeout.ms", "1000",
              "offsets.topic.num.partitions", "1",
              "transaction.state.log.num.partitions", "1",
              "transaction.state.log.replication.factor", "1",
              "transaction.state.log.min.isr", "1"));
      broker.setAdminTimeout(120);
      broker.afterPropertiesSet();
      return broker.getBrokersAsString();
    }
  }

  @Override
  public List<String> properties() {
    return List.of(
        "spring.kafka.bootstrap-servers=" + Server.ADDRESS,
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.kafka.consumer.fetch-max-wait=100ms",
        "spring.kafka.consumer.heartbeat-interval=500ms",
        "spring.kafka.consumer.properties.session.timeout.ms=4000");
  }

  @Override
  public TestApp app(Class<?>... beans) {
    return TestApp.of(beans).with("Kafka").properties(properties().toArray(String[]::new));
  }

  @Override
  public void create(List<String> names) {
    join(
        Server.ADMIN
            .createTopics(
                names.stream()
                    .map(
                        name ->
                            new NewTopic(name, PARTITIONS, (short) 1)
                                .configs(Map.of("max.message.bytes", "50000")))
                    .toList())
            .all());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Each test waits for the message's effect.
  public void send(String topic, String body, Map<String, String> headers) {
    int partition = Server.SENT.merge(topic, 1, Integer::sum) % PARTITIONS;
    ProducerRecord<String, String> record = new ProducerRecord<>(topic, partition, body, body);
    headers.forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
    Server.PRODUCER.send(record);
  }

  void sendToFirstPartition(String topic, String body) {
    Server.SENT.put(topic, PARTITIONS - 1);
    send(topic, body);
  }

  @Override
  public long backlog(String topic) {
    Server.PRODUCER.flush();
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    for (int i = 0; i < PARTITIONS; i++) {
      latest.put(new TopicPartition(topic, i), OffsetSpec.latest());
    }
    Map<TopicPartition, OffsetAndMetadata> committed =
        join(Server.ADMIN.listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata());
    return join(Server.ADMIN.listOffsets(latest).all()).entrySet().stream()
        .mapToLong(
            end ->
                end.getValue().offset()
                    - committed.getOrDefault(end.getKey(), new OffsetAndMetadata(0)).offset())
        .sum();
  }

  @Override
  public long consumers(String group) {
    return join(Server.ADMIN.describeConsumerGroups(List.of(group)).all())
        .get(group)
        .members()
        .stream()
        .filter(member -> !member.assignment().topicPartitions().isEmpty())
        .count();
  }

  private static <T> T join(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
