package dev.idempotent.benchmarks;

import com.pig4cloud.plugin.idempotent.aspect.IdempotentAspect;
import com.pig4cloud.plugin.idempotent.expression.ExpressionResolver;
import dev.idempotent.faults.HandWrittenAspect;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.internal.jdbc.OperationRecords;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;

/** One application with every contender in it, on a Redis and a PostgreSQL of its own. */
final class Rig {

  static final RedisServer REDIS = RedisServer.start();
  static final ConfigurableApplicationContext APP = start();
  static final Contenders CONTENDERS = APP.getBean(Contenders.class);
  static final StringRedisTemplate TEMPLATE = APP.getBean(StringRedisTemplate.class);
  static final Guard GUARD = APP.getBean(Guard.class);
  static final IdempotencyStore STORE = APP.getBean(IdempotencyStore.class);
  static final Duration TTL = Duration.ofMinutes(5);
  static final StepPayments PAYMENTS = APP.getBean(StepPayments.class);
  static final Operations PAYMENT_RECORDS =
      APP.getBean(OperationRecords.class)
          .of(APP.getBean(DataSource.class), Operation.builder("pay", TTL).build());

  static final List<ClientRig> OTHERS = new CopyOnWriteArrayList<>();

  private Rig() {}

  /**
   * Returns an order with a fresh UUID; not a secure one, whose generator would be the bottleneck.
   */
  static Contenders.Order freshOrder() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new Contenders.Order(new UUID(random.nextLong(), random.nextLong()).toString());
  }

  /** Lets background writes end, then empties Redis. */
  static void reset() throws InterruptedException {
    GUARD.drain(Duration.ZERO);
    for (ClientRig other : OTHERS) {
      other.reset();
    }
    REDIS.cli("FLUSHALL", "SYNC");
  }

  private static ConfigurableApplicationContext start() {
    var database = DatabaseServer.postgres().newDatabase();
    ConfigurableApplicationContext app =
        new SpringApplicationBuilder(Beans.class)
            .run(
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.tomcat.max-keep-alive-requests=-1",
                "--logging.level.root=error",
                "--spring.main.banner-mode=off",
                "--spring.data.redis.host=" + REDIS.host(),
                "--spring.data.redis.port=" + REDIS.port(),
                "--spring.datasource.url=" + database.jdbcUrl(),
                "--spring.datasource.username=" + database.username(),
                "--spring.datasource.password=" + database.password(),
                "--idempotent.jdbc.initialize-schema=always");
    app.getBean(JdbcTemplate.class).execute("create table orders (no text primary key)");
    app.getBean(JdbcTemplate.class).execute(StepPayments.TABLE);
    return app;
  }

  /** pig4cloud's auto-configuration needs Boot 3, so its two beans are declared here. */
  @EnableAutoConfiguration
  @Import({
    Contenders.class,
    HeaderHandlers.class,
    StepPayments.class,
    HandWrittenAspect.class,
    IdempotentAspect.class,
    ExpressionResolver.class
  })
  static class Beans {
    @Bean(destroyMethod = "shutdown")
    RedissonClient redisson() {
      Config config = new Config();
      config.useSingleServer().setAddress("redis://" + REDIS.address());
      return Redisson.create(config);
    }
  }
}
