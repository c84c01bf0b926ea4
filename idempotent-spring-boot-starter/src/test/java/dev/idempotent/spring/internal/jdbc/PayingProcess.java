package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.internal.jdbc.Action.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * An application to kill or freeze. It starts a payment for each {@link Point}, named after it, and
 * holds it there until a line arrives. Arguments: database URL, user, and properties.
 */
final class PayingProcess implements TransactionExecutionListener {

  /** Where a payment stands still. */
  enum Point {
    BEFORE_BEGIN,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  private static final ThreadLocal<Point> stopAt = new ThreadLocal<>();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();

  public static void main(String[] args) throws Exception {
    ConfigurableApplicationContext app =
        new Engine.Db(args[0], args[1])
            .app(Payments.class)
            .properties(Arrays.copyOfRange(args, 2, args.length))
            .start();
    PayingProcess process = new PayingProcess();
    ((AbstractPlatformTransactionManager) app.getBean(PlatformTransactionManager.class))
        .addListener(process);
    for (Point point : Point.values()) {
      new Thread(() -> unchecked(() -> process.pay(app.getBean(Payments.class), point))).start();
    }
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    process.resumed.complete(null);
  }

  private void pay(Payments payments, Point point) throws Exception {
    stopAt.set(point);
    System.out.println(point + " got " + payments.payReplayed(point.name(), 5));
  }

  @Override
  public void beforeBegin(TransactionExecution transaction) {
    reach(Point.BEFORE_BEGIN);
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    reach(Point.BEFORE_COMMIT);
  }

  @Override
  public void afterCommit(TransactionExecution transaction, Throwable failure) {
    reach(Point.AFTER_COMMIT);
  }

  private void reach(Point point) {
    if (stopAt.get() == point) {
      System.out.println("stands at " + point);
      resumed.join();
    }
  }
}
