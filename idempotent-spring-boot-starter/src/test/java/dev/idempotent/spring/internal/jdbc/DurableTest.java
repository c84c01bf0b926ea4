package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.internal.jdbc.Action.inBackground;
import static dev.idempotent.spring.internal.jdbc.Action.unchecked;
import static dev.idempotent.spring.internal.jdbc.Payments.NOTHING;
import static dev.idempotent.spring.internal.jdbc.Payments.doing;
import static dev.idempotent.spring.internal.jdbc.Payments.throwing;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.jdbc.Payments.Step;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionTemplate;

class DurableTest {

  @Nested
  @Tag("server")
  class OnPostgresql extends Cases {

    OnPostgresql() {
      super(Engine.POSTGRESQL);
    }

    @Test
    void aCommitThatADeferredConstraintRollsBackReleasesTheKey() throws Exception {
      sql.execute("CREATE TABLE seat (place INT UNIQUE DEFERRABLE INITIALLY DEFERRED)");
      Step overbook = doing(() -> sql.update("INSERT INTO seat VALUES (1), (1)"));

      assertThatThrownBy(() -> payments.payPlainly(ref, overbook)).hasMessageContaining("seat");
      assertThatThrownBy(() -> payments.payNested(ref, overbook)).hasMessageContaining("seat");
      assertThatThrownBy(() -> inTransaction(() -> payments.pay(ref, overbook)))
          .hasMessageContaining("seat");
      assertThat(paid()).isZero();

      payments.payPlainly(ref, NOTHING);
      payments.payNested(ref, NOTHING);
      payments.pay(ref, NOTHING);
      assertThat(paid()).isEqualTo(3);
    }
  }

  @Nested
  @Tag("server")
  class OnMariadb extends Cases {
    OnMariadb() {
      super(Engine.MARIADB);
    }
  }

  @Nested
  class OnH2 extends Cases {
    OnH2() {
      super(Engine.H2);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {

    final Engine.Db db;
    final ConfigurableApplicationContext app;
    final Payments payments;
    final JdbcTemplate sql;
    final TransactionTemplate transactions;
    String ref;

    Cases(Engine engine) {
      db = engine.newDatabase();
      app = db.app(Payments.class).start();
      payments = app.getBean(Payments.class);
      sql = app.getBean(JdbcTemplate.class);
      transactions = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
      sql.execute(Payments.TABLE);
    }

    @BeforeEach
    void newPayment() {
      ref = UUID.randomUUID().toString();
    }

    @AfterAll
    void stop() {
      app.close();
    }

    @Test
    void aPaymentIsMadeOnceThoughRedisLosesItsKey() throws Exception {
      payments.pay(ref, NOTHING);
      loseKey("pay");

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      assertThat(paid()).isOne();
    }

    @Test
    void duplicatesCostNoConnectionOnceRedisHasLearntTheKeyAgain() throws Exception {
      payments.pay(ref, NOTHING);
      loseKey("pay");
      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));

      List<Connection> wholePool = new ArrayList<>();
      try {
        for (int i = 0; i < 4; i++) {
          wholePool.add(app.getBean(DataSource.class).getConnection());
        }
        assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      } finally {
        for (Connection connection : wholePool) {
          connection.close();
        }
      }
    }

    @Test
    void keysThatDifferInCaseOrATrailingSpaceAreDifferentKeys() throws Exception {
      for (String ending : List.of("abc", "ABC", "abc ", "äbc", "订单😀", "订单😁")) {
        assertThat(payments.pay(ref + ending, NOTHING)).isEqualTo("paid");
      }
    }

    @Test
    void anExceptionThatRollsBackTakesTheRowWithIt() throws Exception {
      for (Exception failure : List.of(new IllegalStateException(), new IOException())) {
        assertThatThrownBy(() -> payments.pay(ref, throwing(failure))).isSameAs(failure);
      }

      payments.pay(ref, NOTHING);
      assertThat(paid()).isOne();
    }

    @Test
    void aCheckedExceptionThatCommitsKeepsTheRowWithTheWrites() {
      Exception failure = new Exception();
      assertThatThrownBy(() -> payments.pay(ref, throwing(failure))).isSameAs(failure);

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      assertThat(paid()).isOne();
    }

    @Test
    void aKeepOnExceptionThatCommitsStaysUnknownUntilTheKeyIsFreed() throws Exception {
      assertThatThrownBy(() -> payments.pay(ref, throwing(new TimeoutException())))
          .isInstanceOf(TimeoutException.class);
      loseKey("pay");

      assertRefused("outcome_unknown", () -> payments.pay(ref, NOTHING));
      app.getBean(Idempotency.class).forget("pay:" + ref);
      assertThat(payments.pay(ref, NOTHING)).isEqualTo("paid");
    }

    @Test
    void aDuplicateOnExceptionRollsBackAndCountsAsADuplicate() {
      assertRefused(
          "duplicate_request", () -> payments.pay(ref, throwing(new DuplicateKeyException(""))));

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      assertThat(paid()).isZero();
    }

    @Test
    void aReturnedFailureLeavesNoRow() throws Exception {
      assertThat(payments.pay(ref, new Step(() -> "declined"))).isEqualTo("declined");

      assertThat(payments.pay(ref, NOTHING)).isEqualTo("paid");
    }

    @Test
    void aFailureReturnedAfterACaughtSqlErrorReachesTheCaller() throws Exception {
      Step catching =
          new Step(
              () -> {
                assertThatThrownBy(() -> sql.execute("SELECT * FROM nowhere"))
                    .isInstanceOf(DataAccessException.class);
                return "declined";
              });

      assertThat(payments.pay(ref, catching)).isEqualTo("declined");
      assertThat(payments.pay(ref, NOTHING)).isEqualTo("paid");
    }

    @Test
    void aMethodThatRollsItselfBackAndReturnsMayBeTriedAgain() throws Exception {
      payments.pay(
          ref, doing(() -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly()));

      payments.pay(ref, NOTHING);
      assertThat(paid()).isOne();
    }

    @Test
    void theResultIsReplayedFromTheRow() throws Exception {
      String first = payments.payReplayed(ref, 5);

      loseKey("pay-replayed");
      assertThat(payments.payReplayed(ref, 5)).isEqualTo(first);
      loseKey("pay-replayed");
      assertRefused("key_reused", () -> payments.payReplayed(ref, 6));
      assertThat(payments.payReplayed(ref, 5)).isEqualTo(first);
      assertThat(paid()).isOne();
    }

    @Test
    void theRowFollowsTheCallersRollbackUnlessTheMethodCommitsOnItsOwn() throws Exception {
      transactions.executeWithoutResult(
          status -> {
            unchecked(() -> payments.pay(ref, NOTHING));
            unchecked(() -> payments.payAlone(ref));
            status.setRollbackOnly();
          });
      loseKey("pay-alone");

      assertRefused("duplicate_request", () -> payments.payAlone(ref));
      payments.pay(ref, NOTHING);
      assertThat(paid()).isEqualTo(2);
    }

    @Test
    void aNestedTransactionTakesItsRowBackToTheSavepoint() {
      inTransaction(
          () -> {
            assertThatThrownBy(() -> payments.payNested(ref, throwing(new ArithmeticException())))
                .isInstanceOf(ArithmeticException.class);
            payments.payNested(ref, NOTHING);
          });

      assertThat(paid()).isOne();
    }

    @Test
    void aRowThatOnlyThisTransactionCanSeeDoesNotMarkTheKeyDone() throws Exception {
      transactions.executeWithoutResult(
          status -> {
            assertThatThrownBy(() -> payments.pay(ref, throwing(new Exception("commits"))))
                .hasMessage("commits");
            assertRefused("request_in_progress", () -> payments.pay(ref, NOTHING));
            status.setRollbackOnly();
          });

      payments.pay(ref, NOTHING);
      assertThat(paid()).isOne();
    }

    @Test
    void aCallersReadOnlyTransactionIsRefusedBeforeAnythingRuns() throws Exception {
      TransactionTemplate readOnly = new TransactionTemplate(transactions.getTransactionManager());
      readOnly.setReadOnly(true);

      assertThatThrownBy(
              () ->
                  readOnly.executeWithoutResult(
                      status -> unchecked(() -> payments.pay(ref, NOTHING))))
          .isInstanceOf(IllegalTransactionStateException.class)
          .hasMessageContaining("read-only");
      payments.pay(ref, NOTHING);
      assertThat(paid()).isOne();
    }

    @Test
    void ofTwoTransactionsWithOneKeyOneWinsAndTheOtherStaysUsable() {
      Gate gate = new Gate();
      CompletableFuture<Void> first = holding(gate, doing(gate::pass));
      loseKey("pay");

      CompletableFuture<Void> second =
          inBackground(
              () ->
                  inTransaction(
                      () -> {
                        assertThat(Payments.count(sql, ref)).isZero();
                        assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
                        sql.update("INSERT INTO payment VALUES (?)", ref + "-other");
                      }));
      awaitClaim();
      gate.open();

      CompletableFuture.allOf(first, second).join();
      assertThat(paid()).isOne();
      assertThat(Payments.count(sql, ref + "-other")).isOne();
    }

    @Test
    void ofTheCallsThatWaitForARowThatIsRolledBackOneRuns() {
      Gate gate = new Gate();
      CompletableFuture<Void> first =
          holding(
              gate,
              new Step(
                  () -> {
                    gate.pass();
                    throw new ArithmeticException();
                  }));
      List<CompletableFuture<Void>> waiters = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        loseKey("pay");
        waiters.add(inBackground(() -> payments.paySerializably(ref)));
        awaitClaim();
      }
      gate.open();

      assertThatThrownBy(first::join).hasCauseInstanceOf(ArithmeticException.class);
      assertThat(waiters.stream().map(waiter -> catchThrowable(waiter::join)))
          .filteredOn(failure -> failure != null)
          .hasSize(2)
          .allSatisfy(
              failure -> assertThat(failure).hasCauseInstanceOf(IdempotencyException.class));
      assertThat(paid()).isOne();
    }

    @Test
    void aRowNewerThanTheCallersSnapshotStillStopsTheCall() {
      TransactionTemplate snapshot = new TransactionTemplate(transactions.getTransactionManager());
      snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

      snapshot.executeWithoutResult(
          status -> {
            sql.queryForList("SELECT id FROM idempotent_key");
            inBackground(() -> payments.pay(ref, NOTHING)).join();
            loseKey("pay");
            assertThatThrownBy(() -> payments.pay(ref, NOTHING))
                .isInstanceOfSatisfying(
                    IdempotencyException.class,
                    refusal ->
                        assertThat(refusal.getCode())
                            .isIn("duplicate_request", "request_in_progress"));
            status.setRollbackOnly();
          });

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      assertThat(paid()).isOne();
    }

    @Test
    void theRowIsKeptForTheRetentionOrALongerTtl() throws Exception {
      payments.pay(ref, NOTHING);
      payments.payForYears(ref);
      loseKey("pay-for-years");

      assertRefused("duplicate_request", () -> payments.payForYears(ref));
      assertThat(life("pay")).isEqualTo(Duration.ofDays(30));
      assertThat(life("pay-for-years")).isEqualTo(Duration.ofSeconds(100_000_000));
    }

    @Test
    void anExpiredRowIsTakenOver() throws Exception {
      payments.pay(ref, NOTHING);
      loseKey("pay");
      sql.update(
          "UPDATE idempotent_key SET expires_at = written_at WHERE key_text = ?", key("pay"));

      payments.pay(ref, NOTHING);
      loseKey("pay");

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
      assertThat(paid()).isEqualTo(2);
    }

    @Test
    void aKeyThatOnlyTheDatabaseHasCanBeLookedUpAndFreed() throws Exception {
      Guard guard = app.getBean(Guard.class);
      payments.pay(ref, NOTHING);
      loseKey("pay");

      assertThat(guard.find(key("pay")).join()).map(Entry::state).contains(State.DONE);
      assertThat(guard.forget(key("pay")).join()).isTrue();
      assertThat(guard.find(key("pay")).join()).isEmpty();
      assertThat(payments.pay(ref, NOTHING)).isEqualTo("paid");
    }

    @Test
    void forgettingInATransactionThatRollsBackKeepsTheRow() throws Exception {
      payments.pay(ref, NOTHING);

      transactions.executeWithoutResult(
          status -> {
            app.getBean(Idempotency.class).forget("pay:" + ref);
            status.setRollbackOnly();
          });

      assertRefused("duplicate_request", () -> payments.pay(ref, NOTHING));
    }

    int paid() {
      return Payments.count(sql, ref);
    }

    void inTransaction(Action action) {
      transactions.executeWithoutResult(status -> unchecked(action));
    }

    private CompletableFuture<Void> holding(Gate gate, Step step) {
      return gate.holding(() -> unchecked(() -> payments.pay(ref, step)));
    }

    private String key(String operation) {
      return TestApp.prefix(app) + operation + ":" + ref;
    }

    private void loseKey(String operation) {
      assertThat(TestApp.store(app).remove(key(operation)).join()).isTrue();
    }

    private void awaitClaim() {
      await()
          .pollInterval(Duration.ofMillis(20))
          .atMost(Duration.ofSeconds(60))
          .until(() -> TestApp.store(app).find(key("pay")).join().isPresent());
    }

    private Duration life(String operation) {
      return Duration.ofMillis(
          sql.queryForObject(
              "SELECT expires_at - written_at FROM idempotent_key WHERE key_text = ?",
              Long.class,
              key(operation)));
    }
  }
}
