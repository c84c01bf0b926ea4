package dev.idempotent.spring.endings;

import static org.springframework.transaction.reactive.TransactionSynchronizationManager.forCurrentTransaction;

import io.r2dbc.h2.H2ConnectionConfiguration;
import io.r2dbc.h2.H2ConnectionFactory;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** An H2 table without a unique index, reached by JDBC and R2DBC, and their transactions. */
final class Ledger {

  final FaultyDataSource dataSource;
  final JdbcTransactionManager blocking;
  final R2dbcTransactionManager reactive;

  private final FaultyConnectionFactory connections;
  private final JdbcTemplate sql;
  private final DatabaseClient reactiveSql;

  Ledger() {
    String url = "mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    dataSource = new FaultyDataSource(new DriverManagerDataSource("jdbc:h2:" + url, "sa", ""));
    connections =
        new FaultyConnectionFactory(
            new H2ConnectionFactory(
                H2ConnectionConfiguration.builder().url(url).username("sa").password("").build()));
    blocking = new JdbcTransactionManager(dataSource);
    reactive = new R2dbcTransactionManager(connections);
    sql = new JdbcTemplate(dataSource);
    reactiveSql = DatabaseClient.create(connections);
    sql.execute("CREATE TABLE entry (ref VARCHAR(80))");
    sql.execute("CREATE INDEX ON entry (ref)");
  }

  void write(String ref) {
    sql.update("INSERT INTO entry VALUES (?)", ref);
  }

  Mono<Void> writeReactively(String ref) {
    return reactiveSql.sql("INSERT INTO entry VALUES (:ref)").bind("ref", ref).then();
  }

  int rows(String ref) {
    return sql.queryForObject("SELECT COUNT(*) FROM entry WHERE ref = ?", Integer.class, ref);
  }

  /** Makes this thread's transaction end so, if the ending is one of a transaction. */
  void prepare(Ending ending, Supplier<TransactionExecution> transaction) {
    switch (ending) {
      case ROLLBACK_ONLY -> transaction.get().setRollbackOnly();
      case COMMIT_REFUSED -> dataSource.failCommit(CommitFault.REFUSED);
      case COMMIT_REPLY_LOST -> dataSource.failCommit(CommitFault.REPLY_LOST);
      case AFTER_COMMIT_THROWS ->
          TransactionSynchronizationManager.registerSynchronization(new FailingCallback());
      default -> {}
    }
  }

  /** The same, for the subscriber's transaction. */
  Mono<Void> prepareReactively(Ending ending, TransactionExecution transaction) {
    return switch (ending) {
      case ROLLBACK_ONLY -> Mono.fromRunnable(transaction::setRollbackOnly);
      case COMMIT_REFUSED -> connections.failCommit(CommitFault.REFUSED);
      case COMMIT_REPLY_LOST -> connections.failCommit(CommitFault.REPLY_LOST);
      case AFTER_COMMIT_THROWS ->
          forCurrentTransaction()
              .doOnNext(current -> current.registerSynchronization(new FailingReactiveCallback()))
              .then();
      default -> Mono.empty();
    };
  }

  private static final class FailingCallback implements TransactionSynchronization {
    @Override
    public void afterCommit() {
      throw new IllegalStateException("The broker is down");
    }
  }

  private static final class FailingReactiveCallback
      implements org.springframework.transaction.reactive.TransactionSynchronization {
    @Override
    public Mono<Void> afterCommit() {
      return Mono.error(new IllegalStateException("The broker is down"));
    }
  }

  /** Gives an application a ledger and its transaction managers. */
  static class Beans {
    @Bean
    Ledger ledger() {
      return new Ledger();
    }

    @Bean
    @Primary
    JdbcTransactionManager blocking(Ledger ledger) {
      return ledger.blocking;
    }

    @Bean
    R2dbcTransactionManager reactive(Ledger ledger) {
      return ledger.reactive;
    }
  }
}
