package dev.idempotent.benchmarks;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;

/**
 * The same payment as a DBOS workflow with transactional steps, on the same pool. DBOS starts only
 * when this class is first used, since it polls the database.
 */
final class DbosPayments {
  private static final Payments PAYMENTS = launch(Rig.APP.getBean(DataSource.class));

  private DbosPayments() {}

  static Contenders.Receipt pay(Contenders.Order order) throws SQLException {
    try (var unused = new WorkflowOptions(order.no()).setContext()) {
      return PAYMENTS.pay(order.no());
    }
  }

  private static Payments launch(DataSource source) {
    // Listening would take a connection out of the pool, and this workflow waits for no message.
    DBOS dbos =
        new DBOS(
            DBOSConfig.defaults("benchmark").withDataSource(source).withUseListenNotify(false));
    Payments payments =
        dbos.registerProxy(Payments.class, new Steps(dbos, new JdbcStepFactory(dbos, source)));
    dbos.launch();
    return payments;
  }

  public interface Payments {
    Contenders.Receipt pay(String no) throws SQLException;
  }

  public record Steps(DBOS dbos, JdbcStepFactory transactions) implements Payments {
    @Override
    @Workflow
    public Contenders.Receipt pay(String no) throws SQLException {
      String opened =
          transactions.txStep(
              connection -> {
                update(connection, StepPayments.OPEN, no);
                return no;
              },
              "open");
      String charge = dbos.runStep(() -> StepPayments.charge(opened), "charge");
      return transactions.txStep(
          connection -> {
            update(connection, StepPayments.CLOSE, charge, opened);
            return new Contenders.Receipt(opened, 4200);
          },
          "close");
    }

    private static void update(Connection connection, String sql, String... values)
        throws SQLException {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        new ArgumentPreparedStatementSetter(values).setValues(statement);
        statement.executeUpdate();
      }
    }
  }
}
