package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.messaging.ListenerContract.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.transaction.annotation.Transactional;

/** Two consumer JVMs write to a table that has no unique index, and one dies in a transaction. */
@Tag("server")
class KilledConsumerTest {

  private static final int MESSAGES = 2000;
  private static final String PAYMENTS = "payments";
  private static final String LAST = "last";
  private static final String STALLED = "stalled before the commit";
  private static final String SAW_LAST = "saw the last message";

  @Test
  void kafkaRecordsSentThreeTimesLeaveOneRowEach() {
    sendThreeTimesAndKillOneConsumer(Kafka.SHARED, "Kafka");
  }

  @Test
  void rabbitMessagesSentThreeTimesLeaveOneRowEach() {
    sendThreeTimesAndKillOneConsumer(Rabbit.SHARED, "Rabbit");
  }

  private static void sendThreeTimesAndKillOneConsumer(Broker broker, String autoConfiguration) {
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    JdbcTemplate jdbc =
        new JdbcTemplate(
            new DriverManagerDataSource(
                database.jdbcUrl(), database.username(), database.password()));
    jdbc.execute("create table ledger (payment text, consumer bigint)");
    broker.create(List.of(PAYMENTS));
    String[] arguments = arguments(autoConfiguration, broker, database);

    try (ChildJvm one = ChildJvm.start(Ledger.class, arguments);
        ChildJvm two = ChildJvm.start(Ledger.class, arguments)) {
      one.awaitLine("started");
      two.awaitLine("started");
      await().ignoreExceptions().until(() -> broker.consumers(PAYMENTS) == 2);
      for (int i = 0; i < 3 * MESSAGES; i++) {
        broker.send(PAYMENTS, "payment-" + i / 3);
      }

      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> one.output().contains(STALLED) || two.output().contains(STALLED));
      ChildJvm victim = one.output().contains(STALLED) ? one : two;
      ChildJvm survivor = victim == one ? two : one;
      victim.kill();
      survivor.send("go on");

      await().ignoreExceptions().until(() -> broker.consumers(PAYMENTS) == 1);
      broker.send(PAYMENTS, LAST);
      await()
          .pollInterval(Duration.ofMillis(250))
          .atMost(Duration.ofMinutes(5))
          .until(() -> survivor.output().contains(SAW_LAST) && broker.backlog(PAYMENTS) == 0);
      survivor.terminate();

      assertThat(broker.backlog(PAYMENTS)).isZero();
      assertThat(jdbc.queryForList("select payment from ledger", String.class))
          .hasSize(MESSAGES)
          .doesNotHaveDuplicates();
      assertThat(
              jdbc.queryForObject(
                  "select count(*) from ledger where consumer = ?", Integer.class, victim.pid()))
          .isEqualTo(Ledger.STALL_AT - 1);
    }
  }

  private static String[] arguments(
      String autoConfiguration, Broker broker, DatabaseServer database) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                autoConfiguration,
                "idempotent.key-prefix=" + UUID.randomUUID() + ":",
                "idempotent.listener.lease=2s",
                "idempotent.jdbc.initialize-schema=always",
                "spring.data.redis.host=" + RedisServer.shared().host(),
                "spring.data.redis.port=" + RedisServer.shared().port(),
                "spring.datasource.url=" + database.jdbcUrl(),
                "spring.datasource.username=" + database.username(),
                "spring.datasource.password=" + database.password()));
    arguments.addAll(broker.properties());
    return arguments.toArray(String[]::new);
  }

  /** The consumer. Only the annotation of the broker that it is started for has an effect. */
  public static class Ledger {
    static final int STALL_AT = 500;

    private final AtomicInteger runs = new AtomicInteger();
    @Autowired JdbcTemplate jdbc;

    public static void main(String[] args) {
      TestApp.of(Ledger.class)
          .withJdbc()
          .with(args[0])
          .properties(List.of(args).subList(1, args.length).toArray(String[]::new))
          .start()
          .registerShutdownHook();
      System.out.println("started");
    }

    @KafkaListener(topics = PAYMENTS, groupId = PAYMENTS)
    @RabbitListener(queues = PAYMENTS)
    @Idempotent(name = "book-payment", key = "#paymentId", durable = true)
    @Transactional(rollbackFor = Exception.class)
    public void book(String paymentId) throws IOException {
      if (paymentId.equals(LAST)) {
        System.out.println(SAW_LAST);
        return;
      }
      jdbc.update("insert into ledger values (?, ?)", paymentId, ProcessHandle.current().pid());
      if (runs.incrementAndGet() == STALL_AT) {
        System.out.println(STALLED);
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
      }
    }
  }
}
