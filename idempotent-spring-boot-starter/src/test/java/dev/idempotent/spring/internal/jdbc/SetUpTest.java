package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.internal.jdbc.Action.inBackground;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;

/** What starts, what is refused, and which database and connections are used. */
class SetUpTest {

  private static final Duration MINUTE = Duration.ofMinutes(1);

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, embedded, schema-postgresql.sql",
    "MARIADB, embedded, schema-mysql.sql",
    "H2, never, schema-h2.sql"
  })
  @Tag("server")
  void aMissingTableFailsStartUpAndNamesTheFileThatCreatesIt(
      Engine engine, String mode, String file) {
    TestApp app =
        withoutRedis(engine.newDatabase().app(Plain.class))
            .properties("idempotent.jdbc.initialize-schema=" + mode);
    String location = "classpath:dev/idempotent/jdbc/" + file;

    assertThatThrownBy(app::start).hasMessageContaining(location);

    app.with("DataSourceInitialization")
        .properties(
            "spring.sql.init.mode=always",
            "spring.sql.init.schema-locations=" + location,
            "idempotent.store=jdbc")
        .start()
        .close();
  }

  @ParameterizedTest
  @EnumSource
  @Tag("server")
  void instancesMayCreateTheTableAtTheSameTime(Engine engine) {
    Engine.Db db = engine.newDatabase();
    db.outside().execute("SELECT 1");
    CyclicBarrier together = new CyclicBarrier(4);
    Action start =
        () -> {
          together.await();
          new Database(db.outside().getDataSource(), true, Engine.properties()).close();
        };

    Stream.generate(() -> inBackground(start)).limit(4).toList().forEach(CompletableFuture::join);

    assertThat(rows(db.outside())).isEmpty();
  }

  @Test
  void anApplicationThatNeedsNoTableGetsNoneAndNoThread() {
    // Threads inherit it. Other tests' cached applications start theirs at any time.
    ThreadGroup own = new ThreadGroup("application");
    Runnable check =
        () -> {
          try (ConfigurableApplicationContext app = withoutRedis(TestApp.of().withJdbc()).start()) {
            app.getBean(Idempotency.class).checkAndMark("key", MINUTE);
            app.getBean(Idempotency.class).forget("key");

            assertThat(app.getBean(JdbcTemplate.class).queryForList("SHOW TABLES")).isEmpty();
            assertThat(jdbcThreads()).noneMatch(thread -> own.equals(thread.getThreadGroup()));
          }
        };

    CompletableFuture.runAsync(check, task -> new Thread(own, task).start()).join();
  }

  @Test
  void whatCannotBeDurableIsRefusedWithTheFix() {
    assertMisuse(Unnamed.class, "needs a name");
    assertMisuse(Untransactional.class, "add @Transactional");
    assertMisuse(Supports.class, "add @Transactional with propagation REQUIRED");
    assertMisuse(ReadOnly.class, "remove readOnly");
    assertMisuse(Later.class, "does not span");
    assertMisuse(NotOnADataSource.class, "RabbitTransactionManager has none");
    assertThatThrownBy(withoutRedis(TestApp.of(Plain.class))::start)
        .hasMessageContaining("needs a database");
  }

  @Test
  void theRowGoesToTheDatabaseOfTheMethodsTransactionManager() {
    try (ConfigurableApplicationContext app =
        withoutRedis(TestApp.of(Plain.class, Archive.class).withJdbc()).start()) {
      app.getBean(Plain.class).run("a");
      app.getBean(Archive.class).file("b");

      assertThat(rows(app.getBean(JdbcTemplate.class))).singleElement().asString().endsWith(":a");
      assertThat(rows(Archive.DB.outside())).singleElement().asString().endsWith(":b");
    }
  }

  @Test
  void aBeanThatIsValidatedOrInjectedIntoItselfIsDurable() {
    for (Class<? extends Plain> type : List.of(Checked.class, InACycle.class)) {
      try (ConfigurableApplicationContext app =
          withoutRedis(TestApp.of(type).withJdbc().with("Validation"))
              .properties("spring.main.allow-circular-references=true")
              .start()) {
        app.getBean(type).run("a");
        app.getBean(InMemoryIdempotencyStore.class).clear();

        assertRefused("duplicate_request", () -> app.getBean(type).run("a"));
      }
    }
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void theStoreWarnsWhereItCannotHaveConnectionsOfItsOwn(CapturedOutput log) {
    try (ConfigurableApplicationContext app =
        TestApp.of(Unpooled.class).withoutRedis().properties("idempotent.store=jdbc").start()) {
      assertThat(app.getBean(Idempotency.class).checkAndMark("key", MINUTE)).isTrue();
      assertThat(app.getBean(Idempotency.class).checkAndMark("key", MINUTE)).isFalse();
      assertThat(log).contains("a bean named idempotentDataSource");
    }
  }

  @Test
  void theStoreTakesADataSourceThatIsNamedForIt() {
    try (ConfigurableApplicationContext app =
        TestApp.of(StorePool.class)
            .withJdbc()
            .withoutRedis()
            .properties("idempotent.store=jdbc", "keys.url=" + Engine.H2.newDatabase().url())
            .start()) {
      app.getBean(Idempotency.class).checkAndMark("key", MINUTE);

      assertThat(rows(new JdbcTemplate(app.getBean("idempotentDataSource", DataSource.class))))
          .hasSize(1);
      assertThat(app.getBean(JdbcTemplate.class).queryForList("SHOW TABLES")).isEmpty();
    }
  }

  @Test
  void theStoresOwnPoolCommitsAndFollowsARotatedPassword() {
    try (HikariDataSource pool = Engine.H2.newDatabase().pool();
        Databases databases = new Databases(Engine.properties())) {
      pool.setAutoCommit(false);
      IdempotencyStore store = databases.store(pool, false);
      JdbcTemplate sql = new JdbcTemplate(pool);
      sql.execute("SET PASSWORD 'rotated'; COMMIT");
      pool.setPassword("rotated");

      assertThat(store.claim("key", 1, MINUTE).join()).isEmpty();
      assertThat(rows(sql)).containsExactly("key");
    }
  }

  private static TestApp withoutRedis(TestApp app) {
    return app.withoutRedis().properties("idempotent.store=memory");
  }

  private static void assertMisuse(Class<?> bean, String fix) {
    assertThatThrownBy(withoutRedis(TestApp.of(bean).withJdbc())::start)
        .hasMessageContaining(bean.getName() + ".run")
        .hasMessageContaining(fix);
  }

  private static List<String> rows(JdbcTemplate sql) {
    return sql.queryForList("SELECT key_text FROM idempotent_key", String.class);
  }

  private static Set<Thread> jdbcThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("idempotent-(jdbc|sweeper).*"))
        .collect(Collectors.toSet());
  }

  static class Plain {
    @Idempotent(name = "plain", key = "#id", durable = true)
    @Transactional
    public @NotNull String run(String id) {
      return id;
    }
  }

  @Validated
  static class Checked extends Plain {}

  static class InACycle extends Plain {
    @Autowired Plain self;
  }

  static class Archive {

    static final Engine.Db DB = Engine.H2.newDatabase();

    @Bean(defaultCandidate = false)
    static PlatformTransactionManager archiveTransactions() {
      return new JdbcTransactionManager(DB.outside().getDataSource());
    }

    @Idempotent(name = "archive", key = "#id", durable = true)
    @Transactional("archiveTransactions")
    public void file(String id) {}
  }

  static class Unpooled {
    @Bean
    DataSource dataSource() {
      return new DriverManagerDataSource(Engine.H2.newDatabase().url(), "sa", "");
    }
  }

  static class StorePool {
    @Bean(defaultCandidate = false)
    DataSource idempotentDataSource(Environment settings) {
      return DataSourceBuilder.create()
          .url(settings.getProperty("keys.url"))
          .username(settings.getProperty("keys.username"))
          .password(settings.getProperty("keys.password"))
          .build();
    }
  }

  static class Unnamed {
    @Idempotent(durable = true)
    @Transactional
    public void run() {}
  }

  static class Untransactional {
    @Idempotent(name = "x", durable = true)
    public void run() {}
  }

  static class Supports {
    @Idempotent(name = "x", durable = true)
    @Transactional(propagation = Propagation.SUPPORTS)
    public void run() {}
  }

  static class ReadOnly {
    @Idempotent(name = "x", durable = true)
    @Transactional(readOnly = true)
    public void run() {}
  }

  static class Later {
    @Idempotent(name = "x", durable = true)
    @Transactional
    public CompletableFuture<String> run() {
      return new CompletableFuture<>();
    }
  }

  static class NotOnADataSource {

    @Bean
    static PlatformTransactionManager transactionManager() {
      return new RabbitTransactionManager(new CachingConnectionFactory());
    }

    @Idempotent(name = "x", durable = true)
    @Transactional
    public void run() {}
  }
}
