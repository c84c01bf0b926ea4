package dev.idempotent.spring.internal.method;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
@Tag("server")
class TransactionTest {

  private static ConfigurableApplicationContext app;
  private static Ledger ledger;
  private static JdbcTemplate sql;
  private static TransactionTemplate caller;

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    var database = DatabaseServer.postgres().newDatabase();
    app =
        TestApp.of(Ledger.class)
            .withJdbc()
            .properties(database.properties().toArray(String[]::new))
            .start();
    ledger = app.getBean(Ledger.class);
    sql = app.getBean(JdbcTemplate.class);
    caller = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    sql.execute("create table entry (id text unique deferrable initially deferred)");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aCommitThatFailsAfterTheBodyReturnedReleasesTheKey() {
    sql.update("insert into entry values (?)", id);
    assertThatThrownBy(() -> ledger.book(id)).isInstanceOf(DataIntegrityViolationException.class);
    sql.update("delete from entry where id = ?", id);

    ledger.book(id);

    assertThat(rows(id)).isOne();
  }

  @Test
  void aReturnThatIsRolledBackReleasesTheKey() {
    Runnable rollBack = () -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
    ledger.bookAnd(id, rollBack);

    ledger.bookAnd(id, () -> {});

    assertThat(rows(id)).isOne();
  }

  @Test
  void aConnectionLostDuringTheMethodsOwnCommitKeepsTheKeyAsUnknown() {
    assertThat(catchThrowable(() -> ledger.bookAnd(id, TransactionTest::loseConnection)))
        .isNotNull();

    assertRefused("outcome_unknown", () -> ledger.bookAnd(id, () -> {}));
  }

  @Test
  void soDoesOneLostInATransactionFurtherDown() {
    assertThat(
            catchThrowable(
                () ->
                    ledger.handle(
                        id,
                        () ->
                            caller.executeWithoutResult(
                                transaction -> {
                                  sql.update("insert into entry values (?)", id);
                                  loseConnection();
                                }))))
        .isNotNull();

    assertRefused("outcome_unknown", () -> ledger.handle(id, () -> {}));
  }

  @Test
  void andOneLostByAMethodThatReturnsAFutureOrByItsCallable() {
    Runnable lostCommit = () -> caller.executeWithoutResult(transaction -> loseConnection());

    assertThat(catchThrowable(() -> ledger.handleAsFuture(id, lostCommit).join())).isNotNull();
    assertThat(catchThrowable(() -> ledger.handleAsCallable(id, lostCommit).call())).isNotNull();

    assertThat(ledger.handleAsFuture(id, () -> {}))
        .failsWithin(Duration.ofSeconds(20))
        .withThrowableThat()
        .havingCause()
        .hasFieldOrPropertyWithValue("code", "outcome_unknown");
    assertRefused("outcome_unknown", () -> ledger.handleAsCallable(id, () -> {}).call());
  }

  @Test
  void aCallbackThatFailsAfterTheCommitLeavesTheKeyDone() {
    TransactionSynchronization send =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            throw new IllegalStateException("broker down");
          }
        };

    assertThatThrownBy(
            () ->
                ledger.bookAnd(
                    id, () -> TransactionSynchronizationManager.registerSynchronization(send)))
        .hasMessage("broker down");
    assertRefused("duplicate_request", () -> ledger.bookAnd(id, () -> {}));
  }

  @Test
  void workThatCommitsThroughAnotherManagerKeepsItsKeyThroughTheCallersRollback() {
    new TransactionTemplate(
            new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:other")))
        .executeWithoutResult(
            transaction -> {
              ledger.book(id);
              transaction.setRollbackOnly();
            });

    assertThat(rows(id)).isOne();
    assertRefused("duplicate_request", () -> ledger.book(id));
  }

  @Test
  void aConnectionLostBeforeTheCommitReleasesTheKey() {
    Runnable query =
        () -> {
          loseConnection();
          rows(id);
        };
    assertThat(catchThrowable(() -> ledger.bookAnd(id, query))).isNotNull();

    ledger.bookAnd(id, () -> {});

    assertThat(rows(id)).isOne();
  }

  @Test
  void theCallersRollbackReleasesTheKey() {
    caller.executeWithoutResult(
        transaction -> {
          ledger.book(id);
          transaction.setRollbackOnly();
        });

    ledger.book(id);

    assertThat(rows(id)).isOne();
  }

  @Test
  void theKeyIsRunningUntilTheCallerCommits() {
    Gate gate = new Gate();
    CompletableFuture<Void> first =
        gate.holding(
            () ->
                caller.executeWithoutResult(
                    transaction -> {
                      ledger.book(id);
                      gate.pass();
                    }));

    assertRefused("request_in_progress", () -> ledger.book(id));
    gate.open();
    first.join();

    assertRefused("duplicate_request", () -> ledger.book(id));
  }

  @Test
  void aTransactionSeesItsOwnCallsAsDone() {
    caller.executeWithoutResult(
        transaction -> {
          ledger.book(id);
          assertRefused("duplicate_request", () -> ledger.book(id));
        });

    assertThat(rows(id)).isOne();
  }

  @Test
  void workThatCommitsOnItsOwnKeepsItsKeyThroughTheCallersRollback() {
    caller.executeWithoutResult(
        transaction -> {
          ledger.bookApart(id);
          ledger.bookWithout(id + "2");
          transaction.setRollbackOnly();
        });

    assertRefused("duplicate_request", () -> ledger.bookApart(id));
    assertRefused("duplicate_request", () -> ledger.bookWithout(id + "2"));
    assertThat(rows(id) + rows(id + "2")).isEqualTo(2);
  }

  @Test
  void aRollbackToASavepointReleasesOnlyTheKeysSinceIt() {
    TransactionTemplate nested = new TransactionTemplate(caller.getTransactionManager());
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    caller.executeWithoutResult(
        transaction -> {
          ledger.book(id);
          nested.executeWithoutResult(
              savepoint -> {
                ledger.book(id + "2");
                savepoint.setRollbackOnly();
              });
        });

    assertRefused("duplicate_request", () -> ledger.book(id));
    ledger.book(id + "2");
    assertThat(rows(id + "2")).isOne();
  }

  @Test
  void aCommitWithoutAnAnswerKeepsTheKeyAsUnknown() {
    TransactionTemplate untranslated =
        new TransactionTemplate(new DataSourceTransactionManager(sql.getDataSource()));

    assertThatThrownBy(
            () ->
                untranslated.executeWithoutResult(
                    transaction -> {
                      ledger.book(id);
                      loseConnection();
                    }))
        .isInstanceOf(TransactionSystemException.class);

    assertRefused("outcome_unknown", () -> ledger.book(id));
  }

  @Test
  void startUpWarnsOfACheckedExceptionThatCommitsAndYetReleases(CapturedOutput log) {
    assertThat(log.getAll().lines().filter(line -> line.contains("commits its transaction")))
        .singleElement()
        .asString()
        .contains("Ledger.careless(String)", "java.io.IOException", "rollbackFor");
  }

  private static void loseConnection() {
    Integer backend = sql.queryForObject("select pg_backend_pid()", Integer.class);
    CompletableFuture.runAsync(
            () -> sql.execute("select pg_terminate_backend(" + backend + ", 10000)"))
        .join();
  }

  private static int rows(String id) {
    return sql.queryForObject("select count(*) from entry where id = ?", Integer.class, id);
  }

  static class Ledger {
    private final JdbcTemplate jdbc;

    Ledger(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Idempotent
    @Transactional
    void book(String id) {
      jdbc.update("insert into entry values (?)", id);
    }

    @Idempotent
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void bookApart(String id) {
      book(id);
    }

    @Idempotent
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    void bookWithout(String id) {
      book(id);
    }

    @Idempotent(key = "#id")
    @Transactional
    void bookAnd(String id, Runnable then) {
      book(id);
      then.run();
    }

    @Idempotent(key = "#id")
    void handle(String id, Runnable service) {
      service.run();
    }

    @Idempotent(key = "#id")
    CompletableFuture<String> handleAsFuture(String id, Runnable service) {
      service.run();
      return CompletableFuture.completedFuture(id);
    }

    @Idempotent(key = "#id")
    Callable<String> handleAsCallable(String id, Runnable service) {
      return Executors.callable(service, id);
    }

    @Idempotent
    @Transactional
    void careless(String id) throws IOException {}

    @Idempotent(keepOn = TimeoutException.class)
    @Transactional(rollbackFor = IOException.class)
    void careful(String id) throws IOException, TimeoutException, IllegalStateException {}
  }
}
