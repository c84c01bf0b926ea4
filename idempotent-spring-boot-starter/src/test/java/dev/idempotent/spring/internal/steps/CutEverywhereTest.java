package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.internal.steps.Checkout.Receipt;
import dev.idempotent.spring.testing.TestApp;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** However and wherever a payment is cut, retries end with one charge, one row and one answer. */
@Tag("server")
class CutEverywhereTest {
  private static final String POOL = "spring.datasource.hikari.maximum-pool-size=30";

  private final Provider provider = new Provider();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Engine.Db db;
  private ConfigurableApplicationContext app;
  private Checkout checkout;
  private JdbcTemplate sql;
  private List<String> points;

  @AfterEach
  void stop() {
    threads.shutdownNow();
    app.close();
    provider.close();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, redis, jpa", "MARIADB, jdbc, jdbc", "H2, jdbc, jdbc"})
  void byAnExceptionOrALostKey(Engine engine, String store, String transactions) {
    start(engine, store, transactions);
    for (int i = 0; i < points.size(); i++) {
      int point = i;
      for (boolean keyLost : List.of(false, true)) {
        String payment = "thrown " + point + " " + points.get(point) + " " + keyLost;
        AtomicBoolean cut = new AtomicBoolean();
        // A cut may also be got over, as when the record shows that a write has landed.
        var unused =
            catchThrowable(
                () ->
                    Cuts.at(
                        point,
                        () -> {
                          cut.set(true);
                          Cuts.fail();
                        },
                        () -> checkout.pay(payment, 5)));
        assertThat(cut).isTrue();
        if (keyLost) {
          loseKey(payment);
        }
        assertEnds(payment, checkout.pay(payment, 5));
      }

      // The key goes while its holder stands there, so a retry runs beside that.
      String payment = "overtaken " + point + " " + points.get(point);
      Receipt[] retry = new Receipt[1];
      Receipt first =
          Cuts.at(
              point,
              () -> {
                loseKey(payment);
                if (!holdsLocks(point)) {
                  retry[0] =
                      CompletableFuture.supplyAsync(() -> checkout.pay(payment, 5), threads).join();
                }
              },
              () -> checkout.pay(payment, 5));
      if (retry[0] != null) {
        // The retry's key reads as running until its end is written, which nobody has waited for.
        TestApp.settledStore(app);
      }
      assertEnds(payment, first);
      assertThat(retry[0]).isEqualTo(holdsLocks(point) ? null : first);
    }
    assertThat(Checkout.unfinished(sql)).isZero();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"POSTGRESQL, jdbc, jdbc", "MARIADB, redis, jpa", "H2, redis, jpa"})
  void byAnExceptionOrALostKeyInOtherSetups(Engine engine, String store, String transactions) {
    byAnExceptionOrALostKey(engine, store, transactions);
  }

  @ParameterizedTest
  @CsvSource("POSTGRESQL, redis")
  void byAKill(Engine engine, String store) {
    start(engine, store, "jdbc");
    startHolder(store).kill();
    for (int point = 0; point < points.size(); point++) {
      assertEnds("p" + point, retry(point));
    }
    assertThat(Checkout.unfinished(sql)).isZero();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource("MARIADB, jdbc")
  void byAFreezePastTheLease(Engine engine, String store) {
    start(engine, store, "jdbc");
    try (ChildJvm holder = startHolder(store)) {
      holder.freeze();
      List<CompletableFuture<Receipt>> retries =
          IntStream.range(0, points.size())
              .mapToObj(point -> CompletableFuture.supplyAsync(() -> retry(point), threads))
              .toList();
      IntStream.range(0, points.size())
          .filter(point -> !holdsLocks(point))
          .forEach(point -> retries.get(point).join());
      holder.thaw();
      holder.send("go on");
      for (int point = 0; point < points.size(); point++) {
        Receipt receipt = retries.get(point).join();
        holder.awaitLine(point + ". got " + receipt);
        assertEnds("p" + point, receipt);
      }
    }
    await().until(() -> Checkout.unfinished(sql) == 0);
  }

  @Tag("long")
  @Test
  void byAKillOnMariaDb() {
    byAKill(Engine.MARIADB, "jdbc");
  }

  @Tag("long")
  @Test
  void byAFreezeOnPostgresql() {
    byAFreezePastTheLease(Engine.POSTGRESQL, "redis");
  }

  /** Between a step's first statement and its commit, a retry may have to wait for the holder. */
  private boolean holdsLocks(int point) {
    int step =
        Math.max(
            points.subList(0, point + 1).lastIndexOf("before open"),
            points.subList(0, point + 1).lastIndexOf("before close"));
    return step >= 0
        && point > step + 3
        && !points.subList(step, point + 1).contains("before the reply to commit");
  }

  private void start(Engine engine, String store, String transactions) {
    db = engine.newDatabase();
    TestApp setup =
        transactions.equals("jpa")
            ? db.app(Checkout.class, Cuts.class, Ticket.Entities.class).with("HibernateJpa")
            : db.app(Checkout.class, Cuts.class);
    app = setup.properties(provider.property(), POOL, "idempotent.store=" + store).start();
    checkout = app.getBean(Checkout.class);
    sql = app.getBean(JdbcTemplate.class);
    // A payment that takes over a second, as a cold one may, reads its record once more.
    points =
        IntStream.range(0, 3)
            .mapToObj(i -> Cuts.of(() -> checkout.pay("uncut " + i, 5)))
            .min(Comparator.comparingInt(List::size))
            .orElseThrow();
    assertThat(points)
        .contains("after the provider", "before the reply to commit")
        .hasSizeGreaterThan(20);
  }

  private ChildJvm startHolder(String store) {
    ChildJvm holder =
        ChildJvm.start(
            StandingPayments.class,
            db.url(),
            db.user(),
            String.valueOf(points.size()),
            provider.property(),
            POOL,
            "spring.data.redis.host=" + RedisServer.shared().host(),
            "spring.data.redis.port=" + RedisServer.shared().port(),
            "idempotent.store=" + store,
            "idempotent.key-prefix=" + TestApp.prefix(app),
            "idempotent.operations.pay.lease=1s");
    IntStream.range(0, points.size())
        .forEach(point -> holder.awaitLine("stands at " + point + "."));
    return holder;
  }

  private Receipt retry(int point) {
    return Checkout.retry(() -> checkout.pay("p" + point, 5));
  }

  private void loseKey(String payment) {
    TestApp.store(app).remove(TestApp.prefix(app) + "pay:" + payment).join();
  }

  private void assertEnds(String payment, Receipt receipt) {
    assertThat(checkout.pay(payment, 5)).as(payment).isEqualTo(receipt);
    loseKey(payment);
    assertThat(checkout.pay(payment, 5)).as(payment).isEqualTo(receipt);
    Checkout.assertPaidOnce(sql, provider, payment);
  }
}
