package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.internal.jdbc.Action.inBackground;
import static dev.idempotent.spring.internal.jdbc.Action.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** 64 callers on a pool of 4 make the same payments at once, and a third of the attempts fail. */
@Tag("server")
class CrowdTest {

  private static final int CALLERS = 64;
  private static final int PAYMENTS = 8;

  @ParameterizedTest
  @EnumSource
  void eachPaymentIsMadeOnceWhileRedisIsFlushedDuringTheCalls(Engine engine) {
    try (RedisServer redis = RedisServer.start();
        ConfigurableApplicationContext app =
            app(engine).withRedis(redis.host(), redis.port()).start()) {
      crowd(app, () -> redis.cli("FLUSHALL"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachPaymentIsMadeOnceWhileRedisIsDownAndCallsProceed(Engine engine) {
    try (RedisServer redis = RedisServer.start()) {
      redis.stop();
      try (ConfigurableApplicationContext app =
          app(engine)
              .withRedis(redis.host(), redis.port())
              .properties("idempotent.on-store-failure=proceed")
              .start()) {
        crowd(app, () -> {});
        // Shutting down would wait for it.
        redis.restart();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachPaymentIsMadeOnceOnTheJdbcStore(Engine engine) {
    try (ConfigurableApplicationContext app =
        app(engine).withoutRedis().properties("idempotent.store=jdbc").start()) {
      crowd(app, () -> {});
    }
  }

  private static TestApp app(Engine engine) {
    return engine
        .newDatabase()
        .app(Payments.class)
        .properties("spring.datasource.hikari.connection-timeout=120000");
  }

  private static void crowd(ConfigurableApplicationContext app, Runnable duringWork) {
    JdbcTemplate sql = app.getBean(JdbcTemplate.class);
    sql.execute(Payments.TABLE);
    for (boolean inTransaction : new boolean[] {false, true}) {
      Crowd crowd = new Crowd(app, inTransaction, duringWork);
      IntStream.range(0, CALLERS)
          .mapToObj(seed -> inBackground(() -> crowd.call(new Random(seed))))
          .toList()
          .forEach(CompletableFuture::join);

      assertThat(crowd.succeeded).hasValue(PAYMENTS);
      for (int i = 0; i < PAYMENTS; i++) {
        assertThat(Payments.count(sql, crowd.ref(i))).isOne();
      }
    }
  }

  private static final class Crowd {

    final AtomicInteger succeeded = new AtomicInteger();
    private final CyclicBarrier start = new CyclicBarrier(CALLERS);
    private final Payments payments;
    private final TransactionTemplate transactions;
    private final boolean inTransaction;
    private final Runnable duringWork;

    Crowd(ConfigurableApplicationContext app, boolean inTransaction, Runnable duringWork) {
      this.payments = app.getBean(Payments.class);
      this.transactions = app.getBean(TransactionTemplate.class);
      this.inTransaction = inTransaction;
      this.duringWork = duringWork;
    }

    String ref(int payment) {
      return inTransaction + "-" + payment;
    }

    void call(Random random) throws Exception {
      start.await();
      for (int i = 0; i < PAYMENTS; i++) {
        try {
          pay(ref(i), random);
          succeeded.incrementAndGet();
        } catch (DuplicateRequestException refusal) {
          assertThat(refusal.getCode()).isIn("duplicate_request", "request_in_progress");
        }
      }
    }

    private void pay(String ref, Random random) throws Exception {
      Payments.Step work =
          Payments.doing(
              () -> {
                duringWork.run();
                if (random.nextInt(3) == 0) {
                  throw new ArithmeticException();
                }
              });
      try {
        if (inTransaction) {
          transactions.executeWithoutResult(status -> unchecked(() -> payments.pay(ref, work)));
        } else {
          payments.pay(ref, work);
        }
      } catch (ArithmeticException failed) {
        pay(ref, random);
      }
    }
  }
}
