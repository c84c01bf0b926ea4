package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.NotSentException;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** A database that is overloaded, out of reach, or set up in an unusual way. */
@Tag("server")
class JdbcPressureTest {

  private static final Duration LONG = Duration.ofMinutes(10);

  @Test
  @Tag("long")
  void anOverloadedStoreGoesOnServingAndKeepsItsLeases() {
    Engine.Db db = Engine.POSTGRESQL.newDatabase();
    try (ConfigurableApplicationContext app = appOn(db).start()) {
      // Four connections then make 60 writes a second, which are 30 calls.
      db.outside()
          .execute(
              "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.065); RETURN NULL; END'; CREATE TRIGGER slow BEFORE INSERT OR UPDATE OR DELETE ON idempotent_key EXECUTE FUNCTION slow()");
      Guard guard = app.getBean(Guard.class);
      Operation operation = Operation.builder("pay", LONG).lease(Duration.ofSeconds(3)).build();
      Claim leased = (Claim) guard.admit(new Call(operation, "leased", code -> "")).join();
      List<CompletableFuture<Outcome>> calls = new ArrayList<>();

      await()
          .pollInterval(Duration.ofMillis(19))
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                calls.add(
                    guard
                        .admit(new Call(operation, "k" + calls.size(), code -> ""))
                        .thenCompose(
                            admission ->
                                admission instanceof Claim claim
                                    ? claim.end(Ending.returned(null))
                                    : completedFuture((Answer) admission))
                        .thenApply(Answer::outcome));
                return calls.size() == 525;
              });

      long served = calls.stream().filter(call -> call.join() == Outcome.COMPLETED).count();

      assertThat(served).isBetween(250L, 500L);
      assertThat(
              db.outside()
                  .queryForList(
                      "SELECT key_text FROM idempotent_key WHERE expires_at > "
                          + Dialect.POSTGRESQL.now,
                      String.class))
          .contains(leased.call().key())
          .hasSizeGreaterThan((int) served);
      leased.end(Ending.NEVER_STARTED).join();
    }
  }

  @Test
  void aSlowDatabaseThatHasSaidTakenLetsNoDuplicateProceed() {
    DatabaseServer server = DatabaseServer.postgres().newDatabase();
    try (TcpProxy proxy = TcpProxy.to(server.host(), server.port());
        ConfigurableApplicationContext app =
            appBehind(proxy, server)
                .properties(
                    "idempotent.on-store-failure=proceed",
                    "idempotent.key-prefix=",
                    "idempotent.store-timeout=5s")
                .start()) {
      IdempotentOperation orders = app.getBean(Idempotency.class).operation("orders");
      TestApp.store(app).claim("orders:1", 1, LONG).join();

      // There is time for one reply, and not for two.
      proxy.delayReplies(Duration.ofMillis(2_600));

      assertRefused("request_in_progress", () -> orders.call("1", () -> "ran"));
      proxy.resume();
    }
  }

  /** The driver would wait for an attempt in the black hole for longer than the test does. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("long")
  void anOutageIsRefusedAtOnceAndLeftWithoutAnyCall(boolean silent) {
    DatabaseServer server = DatabaseServer.postgres().newDatabase();
    try (TcpProxy proxy = TcpProxy.to(server.host(), server.port());
        ConfigurableApplicationContext app =
            appBehind(proxy, server)
                .properties(
                    "spring.datasource.hikari.connection-timeout=300000",
                    "spring.datasource.hikari.data-source-properties.sslmode=disable")
                .start()) {
      IdempotentOperation orders = app.getBean(Idempotency.class).operation("orders");
      if (silent) {
        proxy.silence();
      } else {
        proxy.refuse();
      }

      List.of("1", "2", "3")
          .forEach(key -> assertRefused("store_unavailable", () -> orders.call(key, () -> "ran")));
      assertThat(assertRefused("store_unavailable", () -> orders.call("4", () -> "ran")))
          .hasRootCauseInstanceOf(NotSentException.class);

      proxy.resume();
      long back = System.nanoTime();
      await().atMost(Duration.ofMinutes(1)).until(app.getBean(Guard.class)::isStoreAvailable);
      System.out.println("JDBC: served again after " + Duration.ofNanos(System.nanoTime() - back));
      assertThat(orders.call("4", () -> "ran")).isEqualTo("ran");
      // The application's own pool would not close before its attempt had ended.
      proxy.cut();
    }
  }

  private static TestApp appBehind(TcpProxy proxy, DatabaseServer server) {
    String url = server.jdbcUrl().replace(":" + server.port(), ":" + proxy.port());
    return appOn(new Engine.Db(url, server.username()));
  }

  private static TestApp appOn(Engine.Db db) {
    return db.app()
        .withoutRedis()
        .properties("idempotent.store=jdbc", "idempotent.store-timeout=2s");
  }

  @Test
  void aStatementIsClosedIfItsValuesAreRefused() throws SQLException {
    try (HikariDataSource pool = Engine.H2.newDatabase().pool();
        Connection real = pool.getConnection();
        PreparedStatement statement = real.prepareStatement("SELECT ?")) {
      Connection connection =
          (Connection)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Connection.class},
                  (proxy, method, arguments) -> statement);

      assertThatThrownBy(() -> new Table(Dialect.H2, LONG).update(connection, "SELECT ?", 1, 2))
          .isInstanceOf(SQLException.class);

      assertThat(statement.isClosed()).isTrue();
    }
  }

  /** Behind PgBouncer in transaction mode, a session's setting would reach other clients. */
  @Test
  void theSessionsIsolationIsLeftAloneAndAStrictOneStillGivesEachKeyOneHolder() {
    Engine.Db db = Engine.POSTGRESQL.newDatabase();
    db.outside()
        .execute(
            "ALTER DATABASE "
                + db.outside().queryForObject("SELECT current_database()", String.class)
                + " SET default_transaction_isolation = serializable");
    try (HikariDataSource pool = db.pool();
        Database database = new Database(pool, false, Engine.properties())) {
      IdempotencyStore store = new JdbcIdempotencyStore(database);

      List<CompletableFuture<Boolean>> completed =
          IntStream.range(0, 600)
              .mapToObj(
                  owner ->
                      store
                          .claim("k" + owner / 3, owner, LONG)
                          .thenCompose(
                              holder ->
                                  holder.isPresent()
                                      ? completedFuture(false)
                                      : store.update(
                                          Change.complete(
                                              "k" + owner / 3, owner, LONG, Table.NO_RECEIPT))))
              .toList();

      assertThat(completed).filteredOn(CompletableFuture::join).hasSize(200);
      assertThat(database.submit(Connection::getTransactionIsolation).join())
          .isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
    }
  }

  @Test
  @Tag("long")
  void mariadbMayLogStatements() {
    DatabaseServer server = DatabaseServer.ownMariadb("--log-bin=log", "--binlog-format=STATEMENT");
    assertStoresAndSweeps(Engine.Db.of(server));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Oracle", "MSSQLServer", "DB2", "MySQL", "PostgreSQL"})
  void h2MayImitateAnotherDatabase(String mode) {
    assertStoresAndSweeps(new Engine.Db(Engine.H2.newDatabase().url() + ";MODE=" + mode, "sa"));
  }

  private static void assertStoresAndSweeps(Engine.Db db) {
    try (HikariDataSource pool = db.pool();
        Database database = new Database(pool, false, Engine.properties())) {
      IdempotencyStore store = new JdbcIdempotencyStore(database);
      OperationTables operations = new OperationTables(database.table);
      Row payment = Row.operation("pay:1");

      assertThat(store.claim("brief", 1, Duration.ofMillis(1)).join()).isEmpty();
      assertThat(store.claim("kept", 1, LONG).join()).isEmpty();
      assertThat(store.findNotDone("kept", null).join().entries()).containsOnlyKeys("kept");
      assertThat(store.update(Change.complete("kept", 1, LONG, Table.NO_RECEIPT)).join()).isTrue();
      database.here(
          connection -> {
            operations
                .schema()
                .require(
                    connection,
                    database.table.dialect,
                    IdempotentProperties.InitializeSchema.ALWAYS);
            operations.insert(connection, payment, "pay", Table.NO_RECEIPT, Duration.ZERO);
            operations.insert(
                connection, payment, 0, new OperationRow.Step("open", "shape", Table.NO_RECEIPT));
            assertThat(operations.steps(connection, payment)).hasSize(1);
            assertThat(operations.due(connection, "pay", "pay", 10)).hasSize(1);
            assertThat(operations.unfinishedAfter(connection, 0, "", 10)).hasSize(1);
            operations.finish(connection, payment, 1, null, Duration.ZERO, Duration.ZERO);
            return assertThat(operations.sweep(connection, 10)).isOne();
          });

      try (Sweeper sweeper = new Sweeper(database, Duration.ofMillis(50))) {
        await()
            .untilAsserted(
                () ->
                    assertThat(
                            db.outside()
                                .queryForList("SELECT key_text FROM idempotent_key", String.class))
                        .containsExactly("kept"));
      }
    }
  }

  @Test
  void aRoutingDataSourceWithoutADefaultIsToldTheFix() {
    AbstractRoutingDataSource routing =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return null;
          }
        };
    routing.setTargetDataSources(Map.of());
    routing.afterPropertiesSet();

    assertThatThrownBy(() -> new Database(routing, false, Engine.properties()))
        .hasMessageContaining("Call setDefaultTargetDataSource");
  }
}
