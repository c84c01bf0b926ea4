package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.internal.jdbc.PayingProcess.Point.AFTER_COMMIT;
import static dev.idempotent.spring.internal.jdbc.PayingProcess.Point.BEFORE_BEGIN;
import static dev.idempotent.spring.internal.jdbc.PayingProcess.Point.BEFORE_COMMIT;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotencyException;
import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.internal.jdbc.PayingProcess.Point;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Another JVM dies or freezes in the middle of three payments, and this one retries them. */
@Tag("server")
@Tag("long")
class CrashTest {

  private ConfigurableApplicationContext app;
  private ChildJvm holder;
  private JdbcTemplate sql;

  @AfterEach
  void stop() {
    holder.close();
    app.close();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, redis", "MARIADB, jdbc"})
  void afterAKillTheRetryRunsOnlyWhatHadNotCommitted(Engine engine, String store) {
    start(engine, store);

    holder.kill();

    assertThat(paid(BEFORE_COMMIT)).isZero();
    assertThat(paid(AFTER_COMMIT)).isOne();
    for (Point point : Point.values()) {
      assertThat(retry(point)).startsWith("receipt").isEqualTo(retry(point));
      assertThat(paid(point)).as(point.name()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aHolderThatWakesAfterItsLeaseAgreesWithTheRetry(Engine engine) {
    start(engine, "redis");

    holder.freeze();
    String overtaking = retry(BEFORE_BEGIN);
    String replayed = retry(AFTER_COMMIT);
    String key = TestApp.prefix(app) + "pay-replayed:" + BEFORE_COMMIT;
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> RedisServer.shared().cli("EXISTS", key).equals("0"));
    assertRefused("request_in_progress", () -> pay(BEFORE_COMMIT));
    holder.thaw();
    holder.send("go on");

    assertThat(holder.awaitLine(BEFORE_BEGIN + " got")).endsWith(overtaking);
    assertThat(holder.awaitLine(AFTER_COMMIT + " got")).endsWith(replayed);
    assertThat(holder.awaitLine(BEFORE_COMMIT + " got")).endsWith(retry(BEFORE_COMMIT));
    assertThat(Point.values()).allSatisfy(point -> assertThat(paid(point)).isOne());
  }

  private void start(Engine engine, String store) {
    Engine.Db db = engine.newDatabase();
    app =
        db.app(Payments.class)
            .properties("idempotent.store=" + store, "idempotent.store-timeout=3s")
            .start();
    sql = app.getBean(JdbcTemplate.class);
    sql.execute(Payments.TABLE);
    holder =
        ChildJvm.start(
            PayingProcess.class,
            db.url(),
            db.user(),
            "spring.data.redis.host=" + RedisServer.shared().host(),
            "spring.data.redis.port=" + RedisServer.shared().port(),
            "idempotent.store=" + store,
            "idempotent.key-prefix=" + TestApp.prefix(app),
            "idempotent.operations.pay-replayed.lease=1s");
    for (Point point : Point.values()) {
      holder.awaitLine("stands at " + point);
    }
  }

  /** As a client would: again, for as long as the answer carries a Retry-After. */
  private String retry(Point point) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptionsMatching(
            failure ->
                failure instanceof IdempotencyException refusal && refusal.getRetryAfter() != null)
        .until(() -> pay(point), Objects::nonNull);
  }

  private String pay(Point point) throws Exception {
    return app.getBean(Payments.class).payReplayed(point.name(), 5);
  }

  private int paid(Point point) {
    return Payments.count(sql, point.name());
  }
}
