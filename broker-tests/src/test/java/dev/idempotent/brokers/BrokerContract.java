package dev.idempotent.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotency;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * The promise, on any broker. Each subclass has three listeners: "payments" books a row, "left" has
 * the key {@code #body}, and "right" reads the header event_id. The last two share the name "note".
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("server")
abstract class BrokerContract {

  private static final int MESSAGES = 2000;

  final Broker broker;
  ConfigurableApplicationContext app;
  Work work;
  private final Class<?> listeners;
  private final String prefix = getClass().getSimpleName() + "-";
  private final List<String> properties = new ArrayList<>();
  private RedisServer redis;
  private JdbcTemplate jdbc;

  BrokerContract(Broker broker, Class<?> listeners, String... properties) {
    this.broker = broker;
    this.listeners = listeners;
    this.properties.addAll(List.of(properties));
  }

  /** Longer than any retry of the broker's or a binding's. */
  Duration outage() {
    return Duration.ofSeconds(25);
  }

  @BeforeAll
  void start() throws Exception {
    redis = RedisServer.start();
    DatabaseServer database = DatabaseServer.postgres().newDatabase();
    jdbc =
        new JdbcTemplate(
            new DriverManagerDataSource(
                database.jdbcUrl(), database.username(), database.password()));
    jdbc.execute("create table ledger (payment text)");
    for (String name : List.of("dead", "payments", "left", "right", "extra", "out")) {
      broker.create(named(name), named("dead"));
      // Where an application listens that is not to get this destination's messages.
      broker.create(named("idle-" + name), named("dead"));
      properties.add(name + "=" + named(name));
    }
    properties.addAll(broker.properties());
    properties.addAll(Application.propertiesFor(redis, database));
    startApp();
  }

  private void startApp() {
    app = Application.start(listeners, with("payments=" + named("idle-payments")));
    work = app.getBean(Work.class);
  }

  @AfterAll
  void stop() {
    app.close();
    redis.close();
  }

  @Test
  void eachSubscriberHandlesAnEventOnceAndAcknowledgesItsCopies() throws Exception {
    String id = newId();
    for (int copy = 0; copy < 3; copy++) {
      broker.send(named("left"), id, "not the key " + copy);
      broker.send(named("right"), "any body " + id, id);
    }
    await().until(() -> work.count(id, Outcome.SKIPPED) == 4);

    assertThat(work.doneWith(id)).containsExactlyInAnyOrder("left " + id, "right any body " + id);
    assertThat(redis.cli("KEYS", "*" + id))
        .contains("note@" + named("left"), "note@" + named("right"));
    assertDrained("left");
    assertDrained("right");
  }

  @Test
  void aMessageWaitsForItsRunningKeyAndSurvivesAShutdownMeanwhile() throws Exception {
    assertAMessageWaitsAndSurvivesAShutdown("left");
  }

  void assertAMessageWaitsAndSurvivesAShutdown(String destination) throws Exception {
    String id = newId();
    String key = "idempotent:note@" + named(destination) + ":" + id;
    redis.cli("SET", key, "1:R:0000000000000001:600000", "PX", "600000");
    broker.send(named(destination), id, id);
    await().until(() -> work.count(id, Outcome.REQUEST_IN_PROGRESS) > 6);
    app.close();
    assertThat(work.doneWith(id)).isEmpty();

    redis.cli("DEL", key);
    startApp();

    await().until(() -> work.count(id, Outcome.COMPLETED) == 1);
    assertThat(work.doneWith(id)).hasSize(1);
    assertDrained(destination);
  }

  /** For the listeners that the first release guarded as plain methods. */
  void assertPlainKeysAreHonoured() throws Exception {
    String old = newId();
    String fresh = newId();
    app.getBean(Idempotency.class).operation("note").runOnce(old, () -> {});
    broker.send(named("left"), old, old);
    broker.send(named("left"), fresh, fresh);
    await()
        .until(
            () ->
                work.count(old, Outcome.SKIPPED) == 1 && work.count(fresh, Outcome.COMPLETED) == 1);

    assertThat(work.doneWith(old)).isEmpty();
    assertThat(redis.cli("GET", "idempotent:note:" + fresh))
        .as("what an old instance finds")
        .startsWith("1:D:");
  }

  /** For a listener of "extra" that catches a failure, and then does not acknowledge. */
  void assertTheKeyFollowsTheAcknowledgement() throws Exception {
    String id = newId();
    work.firstRuns.put(
        id,
        () -> {
          throw new IllegalStateException("out of stock");
        });
    broker.send(named("extra"), id, id);
    await().until(() -> work.count(id, Outcome.RELEASED) == 1);
    // Kafka's partitions get messages in turn, so this puts the retry behind the first copy. Only
    // an
    // acknowledgement by the application may commit past that one.
    broker.send(named("extra"), newId(), newId());
    broker.send(named("extra"), id, id);
    await().until(() -> work.count(id, Outcome.COMPLETED) == 1);
    broker.send(named("extra"), id, id);
    await().until(() -> work.count(id, Outcome.SKIPPED) >= 1);

    assertThat(work.doneWith(id)).hasSize(1);
    assertDrained("extra");
  }

  @Test
  @Tag("long")
  void messagesSentThreeTimesLeaveOneRowEachThoughAConsumerDiesAndRedisFreezes(
      @TempDir Path directory) throws Exception {
    String payments = named("payments");
    Path stallMark = directory.resolve("stalled");
    try (ChildJvm first = consumer(stallMark);
        ChildJvm second = consumer(stallMark)) {
      first.awaitLine(Application.STARTED);
      second.awaitLine(Application.STARTED);
      await().ignoreExceptions().until(() -> broker.hasConsumers(payments, 2));
      sendThreeTimes(0, MESSAGES / 2);
      // Both get copies of a payment, and the one that is ahead may win them all.
      await().until(() -> hasStalled(first) || hasStalled(second));
      ChildJvm survivor = hasStalled(first) ? second : first;
      (hasStalled(first) ? first : second).kill();

      int before = rows();
      sendThreeTimes(MESSAGES / 2, MESSAGES * 3 / 4);
      await().until(() -> rows() > before);
      redis.freeze();
      try {
        sendThreeTimes(MESSAGES * 3 / 4, MESSAGES);
        await().during(outage()).until(() -> rows() < MESSAGES);
      } finally {
        redis.thaw();
      }

      await().untilAsserted(() -> assertThat(rows()).isGreaterThanOrEqualTo(MESSAGES));
      assertDrained("payments");
      survivor.terminate();
      assertDrained("payments");
      assertThat(jdbc.queryForList("select payment from ledger", String.class))
          .hasSize(MESSAGES)
          .doesNotHaveDuplicates();
    }
  }

  private static boolean hasStalled(ChildJvm consumer) {
    return consumer.output().contains(Work.STALLED);
  }

  private ChildJvm consumer(Path stallMark) {
    List<String> arguments =
        with(
            "stall-mark=" + stallMark,
            "left=" + named("idle-left"),
            "right=" + named("idle-right"),
            "extra=" + named("idle-extra"),
            "out=" + named("idle-out"));
    arguments.add(0, listeners.getName());
    return ChildJvm.start(
        List.of("-Daws.disableEc2Metadata=true"),
        Application.class,
        arguments.toArray(String[]::new));
  }

  private List<String> with(String... more) {
    return new ArrayList<>(Stream.concat(properties.stream(), Stream.of(more)).toList());
  }

  private void sendThreeTimes(int from, int to) throws Exception {
    for (int i = 3 * from; i < 3 * to; i++) {
      broker.send(named("payments"), "payment-" + i / 3, "event-" + i);
    }
  }

  private int rows() {
    return jdbc.queryForObject("select count(*) from ledger", Integer.class);
  }

  void assertDrained(String name) throws Exception {
    await()
        .alias(name)
        .during(Duration.ofMillis(300))
        .until(() -> broker.backlog(named(name)) == 0);
    assertThat(broker.deadLetters(named(name), named("dead"))).as("dead letters").isZero();
  }

  String named(String destination) {
    return prefix + destination;
  }

  static String newId() {
    return UUID.randomUUID().toString();
  }

  static ConditionFactory await() {
    return Awaitility.await().pollInterval(Duration.ofMillis(100)).atMost(Duration.ofMinutes(3));
  }
}
