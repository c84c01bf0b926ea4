package dev.idempotent.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.DatabaseServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.transaction.annotation.Transactional;

/**
 * The figures of batch listeners: Kafka's batches of 500, each record one insert into PostgreSQL.
 */
final class BatchReport {

  private static final List<String> LISTENERS = List.of("unguarded", "guarded", "durable");
  private static final int RECORDS = 10_000;
  private static final int WARM_UP_ROUNDS = Integer.getInteger("warm-up", 10);

  /** These rounds are short and scatter widely, so a steady median needs more of them. */
  private static final int ROUNDS = 5 * Rounds.COUNT;

  private BatchReport() {}

  static void speed() throws Exception {
    // This starts the rig, whose log level then quiets the broker.
    Rig.reset();
    EmbeddedKafkaKraftBroker broker =
        new EmbeddedKafkaKraftBroker(1, 1, LISTENERS.toArray(String[]::new));
    broker.brokerProperties(Map.of("offsets.topic.num.partitions", "1"));
    broker.afterPropertiesSet();
    Map<String, double[]> rates = new HashMap<>();
    try (ConfigurableApplicationContext app = start(broker.getBrokersAsString());
        Producer<String, String> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.getBrokersAsString()),
                new StringSerializer(),
                new StringSerializer())) {
      List<String> order = new ArrayList<>(LISTENERS);
      for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        for (String listener : order) {
          rates.computeIfAbsent(listener, first -> new double[ROUNDS])[Math.max(round, 0)] =
              round(app, producer, listener);
        }
        Collections.rotate(order, 1);
      }
    } finally {
      broker.destroy();
    }
    Report.head("Batch listener", "Records/s", "Share of unguarded");
    double[] baseline = requireNonNull(rates.get(LISTENERS.get(0)));
    for (String listener : LISTENERS) {
      double[] own = requireNonNull(rates.get(listener));
      Report.row(
          listener,
          Math.round(Arrays.stream(own).sorted().toArray()[(own.length - 1) / 2]),
          Rounds.spread(
              IntStream.range(0, own.length).mapToDouble(i -> own[i] / baseline[i]).toArray()));
    }
  }

  /** Returns the records a second. They are all in the topic before the listener gets any. */
  @SuppressWarnings("FutureReturnValueIgnored") // The flush waits.
  private static double round(
      ConfigurableApplicationContext app, Producer<String, String> producer, String listener)
      throws Exception {
    KafkaListenerEndpointRegistry registry = app.getBean(KafkaListenerEndpointRegistry.class);
    MessageListenerContainer container = requireNonNull(registry.getListenerContainer(listener));
    // The previous round ends with its last batch.
    while (!registry.getListenerContainers().stream()
        .allMatch(MessageListenerContainer::isContainerPaused)) {
      Thread.sleep(10);
    }
    Rig.reset();
    app.getBean(JdbcTemplate.class).execute("truncate shipments, idempotent_key");
    for (int i = 0; i < RECORDS; i++) {
      producer.send(new ProducerRecord<>(listener, Rig.freshOrder().no()));
    }
    producer.flush();
    Meter meter = app.getBean(Meter.class);
    container.resume();
    double rate = meter.rates.take();
    container.pause();
    return rate;
  }

  private static ConfigurableApplicationContext start(String kafka) {
    var database = DatabaseServer.postgres().newDatabase();
    ConfigurableApplicationContext app =
        new SpringApplicationBuilder(Beans.class)
            .web(WebApplicationType.NONE)
            .run(
                "--kafka=" + kafka,
                "--logging.level.root=error",
                "--spring.main.banner-mode=off",
                "--spring.data.redis.host=" + Rig.REDIS.host(),
                "--spring.data.redis.port=" + Rig.REDIS.port(),
                "--spring.datasource.url=" + database.jdbcUrl(),
                "--spring.datasource.username=" + database.username(),
                "--spring.datasource.password=" + database.password(),
                "--idempotent.jdbc.initialize-schema=always");
    app.getBean(JdbcTemplate.class).execute("create table shipments (no text primary key)");
    app.getBean(KafkaListenerEndpointRegistry.class)
        .getListenerContainers()
        .forEach(MessageListenerContainer::pause);
    return app;
  }

  /**
   * Times whole cycles, from a round's first batch to its last: claims, inserts, commits and polls.
   */
  static class Meter {
    final BlockingQueue<Double> rates = new LinkedBlockingQueue<>();
    private int records;
    private long start;

    synchronized void starting(int batch) {
      long now = System.nanoTime();
      if (records == 0) {
        start = now;
      }
      if (records + batch < RECORDS) {
        records += batch;
      } else {
        rates.add(records * 1e9 / (now - start));
        records = 0;
      }
    }
  }

  static class Shipments {
    private final JdbcTemplate jdbc;
    private final Meter meter;

    Shipments(JdbcTemplate jdbc, Meter meter) {
      this.jdbc = jdbc;
      this.meter = meter;
    }

    @KafkaListener(id = "unguarded", topics = "unguarded")
    @Transactional
    public void unguarded(List<String> orderNos) {
      insert(orderNos);
    }

    @KafkaListener(id = "guarded", topics = "guarded")
    @Idempotent(name = "ship", key = "#orderNos")
    @Transactional
    public void guarded(List<String> orderNos) {
      insert(orderNos);
    }

    @KafkaListener(id = "durable", topics = "durable")
    @Idempotent(name = "ship-durably", key = "#orderNos", durable = true)
    @Transactional
    public void durable(List<String> orderNos) {
      insert(orderNos);
    }

    private void insert(List<String> orderNos) {
      meter.starting(orderNos.size());
      orderNos.forEach(no -> jdbc.update("insert into shipments values (?)", no));
    }
  }

  @EnableAutoConfiguration
  @EnableKafka
  @Import({Meter.class, Shipments.class})
  static class Beans {
    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
        @Value("${kafka}") String kafka) {
      var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
      factory.setConsumerFactory(
          new DefaultKafkaConsumerFactory<>(
              Map.of(
                  "bootstrap.servers",
                  kafka,
                  "auto.offset.reset",
                  "earliest",
                  "max.poll.records",
                  500,
                  "fetch.max.wait.ms",
                  50),
              new StringDeserializer(),
              new StringDeserializer()));
      factory.setBatchListener(true);
      factory.getContainerProperties().setPollTimeout(100);
      return factory;
    }
  }
}
