package dev.idempotent.spring.endings;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotencyException;
import dev.idempotent.spring.ResultClassifier;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;

/** A running application that has the guarded methods of some cells. */
final class MatrixApp implements AutoCloseable {

  private final Map<Front, Class<?>> generated = new EnumMap<>(Front.class);
  private final ConfigurableApplicationContext context;

  /** Takes cells that have the same {@link Setup}. */
  MatrixApp(List<Cell> cells) {
    cells.stream()
        .filter(cell -> cell.front() != Front.BLOCK)
        .collect(Collectors.groupingBy(Cell::front))
        .forEach((front, its) -> generated.put(front, GuardedBeans.forCells(its)));
    Setup setup = Setup.of(cells.get(0));
    List<Class<?>> beans = new ArrayList<>(generated.values());
    beans.add(Ledger.Beans.class);
    beans.add(Declines.class);
    beans.add(AsyncRefusals.class);
    beans.add(Apps.transactions(setup.atOrder0));
    beans.add(setup.webFlux ? HttpCaller.OnWebFlux.class : HttpCaller.OnMvc.class);
    Class<?>[] all = beans.toArray(Class<?>[]::new);
    context =
        (setup.webFlux ? Apps.onNetty(all) : Apps.onTomcat(all))
            // Work waits on these threads, for as many cells as run at once.
            .properties("spring.task.execution.pool.core-size=64")
            // Hundreds of commits and requests fail on purpose, each with a stack trace.
            .properties(
                "logging.level.org.apache.catalina.core.ContainerBase=off",
                "logging.level.org.springframework.jdbc.support.JdbcTransactionManager=off",
                "logging.level.org.springframework.r2dbc.connection.R2dbcTransactionManager=off")
            .start();
  }

  Work newWork(Cell cell) {
    return new Work(cell, context.getBean(Ledger.class));
  }

  Caller callerOf(Work work) {
    Front front = work.cell.front();
    return front.isWeb()
        ? new HttpCaller(work, context)
        : new MethodCaller(work, context.getBean(generated.getOrDefault(front, Idempotency.class)));
  }

  @Override
  public void close() {
    context.close();
  }

  /** What cannot differ between the cells of one application. */
  record Setup(boolean webFlux, boolean atOrder0) {
    static Setup of(Cell cell) {
      return new Setup(
          cell.front() == Front.KEY_ON_WEBFLUX, cell.transaction() == Transaction.OWN_AT_ORDER_0);
    }
  }

  static class Declines implements ResultClassifier {
    @Override
    public boolean isFailure(Object result) {
      return result instanceof Receipt receipt && receipt.declined();
    }
  }

  @EnableAsync
  static class AsyncRefusals implements AsyncConfigurer {
    @Override
    public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
      return (failure, method, arguments) -> {
        if (failure instanceof IdempotencyException refusal) {
          Work.of((String) arguments[0]).uncaught.add(refusal);
        }
      };
    }
  }
}
