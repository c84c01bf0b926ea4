package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Blocks of code and batches, with their rows in a database. */
class DurableBlocksTest {
  @Nested
  @Tag("server")
  class OnPostgresql extends Cases {
    OnPostgresql() {
      super(Engine.POSTGRESQL);
    }

    @Test
    void aBatchWhoseCommitIsRefusedRunsAgain() {
      sql.execute("CREATE TABLE seat (place INT UNIQUE DEFERRABLE INITIALLY DEFERRED)");
      Consumer<String> overbook = ref -> sql.update("INSERT INTO seat VALUES (1)");

      assertThatThrownBy(() -> batches.pay(refs(1, 2), overbook)).hasMessageContaining("seat");
      assertThatThrownBy(() -> batches.payPlainly(refs(1, 2), overbook))
          .hasMessageContaining("seat");

      assertThat(batches.pay(refs(1, 2), ref -> {})).isEqualTo(refs(1, 2));
      assertThat(batches.payPlainly(refs(1, 2), ref -> {})).isEqualTo(refs(1, 2));
    }

    @Test
    void aBatchWhoseCommitGetsNoReplyIsUnknownUnlessRowsCanTell() {
      sql.execute("CREATE TABLE trap (ref TEXT)");
      sql.execute(
          "CREATE FUNCTION hang_up() RETURNS trigger AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(9); RETURN NULL; END' LANGUAGE plpgsql");
      sql.execute(
          "CREATE CONSTRAINT TRIGGER hang_up AFTER INSERT ON trap INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up()");
      Consumer<String> trap = ref -> sql.update("INSERT INTO trap VALUES (?)", ref);

      assertThatThrownBy(() -> batches.payPlainly(refs(1, 2), trap))
          .hasRootCauseInstanceOf(Exception.class);
      assertThatThrownBy(() -> batches.pay(refs(1, 2), trap))
          .hasRootCauseInstanceOf(Exception.class);

      assertThat(
              TestApp.store(app)
                  .find(TestApp.prefix(app) + "batch-plain:" + ref + 2)
                  .join()
                  .orElseThrow()
                  .state())
          .isEqualTo(State.UNKNOWN);
      assertThat(batches.pay(refs(1, 2), ref -> {})).isEqualTo(refs(1, 2));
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

    @Test
    void aSettingMakesABlockDurable() {
      IdempotentOperation configured = idempotency.operation("configured");
      configured.runOnce(ref, () -> write(ref));
      lose("configured", List.of(ref));

      assertThat(configured.runOnce(ref, () -> write(ref))).isFalse();
    }

    @Test
    void aDurableBlockThatIsSwitchedOffKeepsItsTransaction() {
      IdempotentOperation off = idempotency.operation("off").durable();

      assertThatThrownBy(
              () -> off.runOnce(ref, () -> writeAndThrow(List.of(ref), new IOException())))
          .isInstanceOf(IOException.class);
      off.runOnce(ref, () -> write(ref));
      off.runEach(List.of(ref), each -> each, this::writeAll);

      assertThat(paid()).containsExactly(ref, ref);
    }

    @Test
    void aTransactionThatCannotHoldTheRowIsRefusedBeforeTheBlockRuns() {
      TransactionTemplate readOnly = new TransactionTemplate(transactions.getTransactionManager());
      readOnly.setReadOnly(true);
      TransactionTemplate elsewhere =
          new TransactionTemplate(
              new DataSourceTransactionManager(Engine.H2.newDatabase().outside().getDataSource()));

      assertThatThrownBy(() -> readOnly.execute(status -> payouts.runOnce(ref, () -> write(ref))))
          .hasMessageContaining("read-only");
      assertThatThrownBy(() -> elsewhere.execute(status -> pay(1, 2)))
          .hasMessageContaining("primary transaction manager");

      assertThat(paid()).isEmpty();
      assertThat(pay(1, 2)).isEqualTo(refs(1, 2));
    }

    @Test
    void forgetCoversTheRowAfterARestart() {
      pay(1, 2, 3);

      try (ConfigurableApplicationContext restarted =
          db.app().properties("idempotent.key-prefix=" + TestApp.prefix(app)).start()) {
        Idempotency fresh = restarted.getBean(Idempotency.class);
        fresh.operation("payout").durable().forget(ref + 1);
        fresh.forget("payout:" + ref + 3);
      }

      assertThat(pay(1, 2, 3)).isEqualTo(refs(1, 3));
    }

    @Test
    void aBatchThatGivesUpOnAHeldRowRunsNothingAndCanBeRetried() {
      Gate gate = new Gate();
      CompletableFuture<Void> first = gate.holding(() -> payouts.runOnce(ref + 2, gate::pass));
      lose("payout", refs(2));

      assertRefused(
          "request_in_progress",
          () ->
              transactions.execute(
                  status -> {
                    sql.execute("SET LOCK_TIMEOUT 10");
                    try {
                      return pay(1, 2, 3);
                    } finally {
                      sql.execute("SET LOCK_TIMEOUT 20000");
                    }
                  }));
      gate.open();
      first.join();

      assertThat(paid()).isEmpty();
      assertThat(pay(1, 2, 3)).isEqualTo(refs(1, 3));
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    final Engine.Db db;
    final ConfigurableApplicationContext app;
    final Idempotency idempotency;
    final IdempotentOperation payouts;
    final BatchPayments batches;
    final JdbcTemplate sql;
    final TransactionTemplate transactions;
    String ref;

    Cases(Engine engine) {
      db = engine.newDatabase();
      app =
          db.app(BatchPayments.class, BatchPayments.ByItem.class)
              .with("Jackson")
              .properties(
                  "idempotent.operations.configured.durable=true",
                  "idempotent.operations.off.enabled=false")
              .start();
      idempotency = app.getBean(Idempotency.class);
      payouts = idempotency.operation("payout").durable();
      batches = app.getBean(BatchPayments.class);
      sql = app.getBean(JdbcTemplate.class);
      transactions = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
      sql.execute(Payments.TABLE);
    }

    @BeforeEach
    void newPayment() {
      ref = UUID.randomUUID() + "-";
    }

    @AfterEach
    void noClaimIsLeft() {
      assertThat(app.getBean(Guard.class).running()).isZero();
    }

    @AfterAll
    void stop() {
      app.close();
    }

    @Test
    void aResultIsReplayedFromTheRow() {
      assertThat(payouts.compare(7).replay(ref, Integer.class, () -> write(ref))).isOne();
      lose("payout", List.of(ref));
      assertRefused("key_reused", () -> payouts.compare(8).replay(ref, Integer.class, () -> 2));
      lose("payout", List.of(ref));

      assertThat(payouts.compare(7).replay(ref, Integer.class, () -> 2)).isOne();
    }

    @Test
    void anyExceptionUndoesTheWritesAndTheRows() {
      IOException failure = new IOException();

      assertThatThrownBy(() -> payouts.runOnce(ref + 1, () -> writeAndThrow(refs(1), failure)))
          .isSameAs(failure);
      assertThatThrownBy(
              () -> payouts.runEach(refs(1, 2), each -> each, some -> writeAndThrow(some, failure)))
          .isSameAs(failure);

      assertThat(paid()).isEmpty();
      assertThat(pay(1, 2)).isEqualTo(refs(1, 2));
    }

    @Test
    void rowsAndKeysFollowTheCallersTransaction() {
      transactions.executeWithoutResult(
          status -> {
            payouts.runOnce(ref + 1, () -> write(ref + 1));
            assertThat(pay(1, 2, 3)).isEqualTo(refs(2, 3));
            assertThat(pay(3, 4)).isEqualTo(refs(4));
            status.setRollbackOnly();
          });
      List<String> committed = transactions.execute(status -> pay(1, 2, 3));

      assertThat(committed).isEqualTo(refs(1, 2, 3));
      assertThat(pay(1, 2, 3, 4)).isEqualTo(refs(4));
      assertThat(paid()).isEqualTo(refs(1, 2, 3, 4));
    }

    @Test
    void itemsThatOnlyTheRowCatchesAreLeftOutAndTheStoreLearnsThemAgain() {
      pay(2, 4, 5);
      lose("payout", refs(2, 4, 5));
      sql.update("UPDATE idempotent_key SET expires_at = 1 WHERE key_text LIKE ?", "%" + ref + 5);

      List<String> ran = transactions.execute(status -> pay(5, 4, 3, 2, 1));

      assertThat(ran).isEqualTo(refs(5, 3, 1));
      assertThat(
              TestApp.store(app)
                  .find(TestApp.prefix(app) + "payout:" + ref + 2)
                  .join()
                  .orElseThrow()
                  .state())
          .isEqualTo(State.DONE);
      lose("payout", refs(1, 5));
      assertThat(
              payouts.runEach(
                  refs(1, 5),
                  each -> each,
                  some -> writeAndThrow(some, new IllegalStateException())))
          .isEmpty();
    }

    @Test
    void aMethodGetsOnlyTheItemsThatNeitherTheStoreNorTheRowsKnow() {
      batches.pay(refs(1, 3), ref -> {});
      lose("batch", refs(3));

      assertThat(batches.pay(refs(4, 3, 2, 1, 2), ref -> {})).isEqualTo(refs(4, 2));
      lose("batch", refs(3));
      assertThat(batches.pay(refs(3), ref -> {})).isNull();
      assertThat(paid()).isEqualTo(refs(1, 2, 3, 4));
    }

    @Test
    void aMethodThatCommitsAPartFreesTheRest() {
      Consumer<String> stop = failingAt(3, new BatchPayments.StoppedAt(ref + 3));

      assertThatThrownBy(() -> batches.pay(refs(1, 2, 3, 4), stop)).hasMessage(ref + 3);
      assertThatThrownBy(() -> batches.payPlainly(refs(1, 2, 3, 4), stop)).hasMessage(ref + 3);
      lose("batch", refs(1));

      assertThat(batches.pay(refs(1, 2, 3, 4), ref -> {})).isEqualTo(refs(3, 4));
      assertThat(batches.payPlainly(refs(1, 2, 3, 4), ref -> {})).isEqualTo(refs(3, 4));
    }

    @Test
    void aDurableMethodThatDoesNotSayHowFarItGotCommitsNothing() {
      Consumer<String> stop = failingAt(2, new BatchPayments.StoppedAt("somewhere"));

      assertThatThrownBy(() -> batches.pay(refs(1, 2), stop)).hasMessage("somewhere");

      assertThat(paid()).isEmpty();
      assertThat(batches.pay(refs(1, 2), ref -> {})).isEqualTo(refs(1, 2));
    }

    @Test
    @Tag("long")
    void overlappingBatchesThatOnlyTheRowsGuardNeitherDeadlockNorRepeat() {
      int[] all = IntStream.range(0, 1_200).toArray();
      // Each has a store of its own, as if Redis had lost every key.
      List<ConfigurableApplicationContext> instances =
          Stream.generate(
                  () ->
                      db.app()
                          .withClock()
                          .properties("idempotent.key-prefix=" + TestApp.prefix(app))
                          .start())
              .limit(3)
              .toList();
      try {
        List<IdempotentOperation> operations =
            instances.stream()
                .map(each -> each.getBean(Idempotency.class).operation("payout").durable())
                .toList();
        for (int round = 0; round < 5; round++) {
          newPayment();
          List<CompletableFuture<List<String>>> runs = new ArrayList<>();
          for (IdempotentOperation operation : operations) {
            List<String> some = new ArrayList<>(refs(all));
            Collections.shuffle(some, new Random(runs.size()));
            runs.add(
                CompletableFuture.supplyAsync(
                    () -> operation.runEach(some.subList(0, 900), each -> each, items -> {}),
                    task -> new Thread(task).start()));
          }
          assertThat(runs.stream().flatMap(run -> run.join().stream()))
              .doesNotHaveDuplicates()
              .hasSizeGreaterThan(1_100);
        }
      } finally {
        instances.forEach(ConfigurableApplicationContext::close);
      }
    }

    @Test
    @Tag("long")
    void overlappingBatchesTakeTurnsOnTheJdbcStore() {
      try (ConfigurableApplicationContext alone =
          db.app().withoutRedis().properties("idempotent.store=jdbc").start()) {
        IdempotentOperation operation =
            alone
                .getBean(Idempotency.class)
                .operation("payout")
                .durable()
                .waitFor(Duration.ofMinutes(1));
        List<CompletableFuture<List<String>>> runs = new ArrayList<>();
        for (int start = 0; start <= 600; start += 200) {
          List<String> some = refs(IntStream.range(start, start + 700).toArray());
          runs.add(
              CompletableFuture.supplyAsync(
                  () -> operation.runEach(some, each -> each, items -> {}),
                  task -> new Thread(task).start()));
        }

        assertThat(runs.stream().flatMap(run -> run.join().stream()))
            .doesNotHaveDuplicates()
            .hasSize(1_300);
      }
    }

    List<String> pay(int... numbers) {
      return payouts.runEach(refs(numbers), each -> each, this::writeAll);
    }

    List<String> refs(int... numbers) {
      return IntStream.of(numbers).mapToObj(number -> ref + number).toList();
    }

    Consumer<String> failingAt(int number, RuntimeException failure) {
      return each -> {
        if (each.equals(ref + number)) {
          throw failure;
        }
      };
    }

    int write(String each) {
      return sql.update("INSERT INTO payment VALUES (?)", each);
    }

    void writeAll(List<String> some) {
      some.forEach(this::write);
    }

    <E extends Exception> void writeAndThrow(List<String> some, E failure) throws E {
      writeAll(some);
      throw failure;
    }

    List<String> paid() {
      return sql.queryForList(
          "SELECT ref FROM payment WHERE ref LIKE ? ORDER BY ref", String.class, ref + "%");
    }

    void lose(String operation, List<String> keys) {
      keys.forEach(
          key -> TestApp.store(app).remove(TestApp.prefix(app) + operation + ":" + key).join());
    }
  }
}
