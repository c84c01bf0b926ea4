package dev.idempotent.spring.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.OperationRow.Stage;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.spring.internal.steps.StepDatabase;
import dev.idempotent.spring.simulation.SimulatedDatabase.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;

/** The statements of {@code OperationTables}, for one pass of a fiber. */
final class StepTables implements StepDatabase {
  private static final byte[] NONE = {};

  private final SimulatedDatabase database;
  private final Fiber fiber;
  private final Request request;
  private final Bug bug;
  private @Nullable Session transaction;

  StepTables(SimulatedDatabase database, Fiber fiber, Request request, Bug bug) {
    this.database = database;
    this.fiber = fiber;
    this.request = request;
    this.bug = bug;
  }

  static List<Step> steps(SimulatedDatabase database, String key) {
    List<Step> steps = new ArrayList<>();
    for (Step step; (step = database.committed(stepId(key, steps.size()), Step.class)) != null; ) {
      steps.add(step);
    }
    return steps;
  }

  @Override
  public List<Step> steps(String key) {
    return execute("read steps", null, session -> steps(database, key));
  }

  private static String stepId(String key, int ordinal) {
    return key + "/" + ordinal;
  }

  /** Has the step's own writes commit with its record. */
  void onCommit(Runnable effect) {
    fiber.doOnce(() -> requireNonNull(transaction).onCommit(effect));
  }

  @Override
  public Optional<OperationRow> find(String key) {
    return execute(
        "read operation", null, in -> Optional.ofNullable(in.read(key, OperationRow.class)));
  }

  @Override
  public void open(String key, byte[] asked) {
    execute("open", key, session -> insert(session, key, asked));
  }

  private boolean insert(Session session, String key, byte[] asked) {
    if (session.read(key, OperationRow.class) != null) {
      throw new DuplicateKeyException("duplicate key");
    }
    session.write(key, row(key, Stage.UNFINISHED, asked, NONE));
    return true;
  }

  @Override
  public boolean reopen(String key) {
    return execute("reopen", key, session -> move(session, key, Stage.UNFINISHED, NONE));
  }

  @Override
  public void append(String key, int ordinal, Step step) {
    String id = stepId(key, ordinal);
    execute(
        "append " + step.name() + " as",
        id,
        session -> {
          if (session.read(key, OperationRow.class) == null) {
            throw new DataIntegrityViolationException("no such operation");
          } else if (session.read(id, Step.class) == null) {
            session.write(id, step);
          } else if (bug == Bug.ORDINAL_NOT_UNIQUE) {
            session.write(stepId(key, steps(database, key).size()), step);
          } else {
            throw new DuplicateKeyException("duplicate key");
          }
          return true;
        });
  }

  @Override
  public CompletableFuture<Boolean> finish(
      String key, byte @Nullable [] asked, int steps, byte @Nullable [] receipt) {
    Function<Session, Boolean> statement =
        session -> {
          if (asked != null) {
            insert(session, key, asked);
          }
          return session.read(stepId(key, steps), Step.class) == null
              && (receipt == null
                  ? move(session, key, Stage.FINISHED, NONE)
                  : move(session, key, Stage.ANSWERED, receipt));
        };
    if (fiber.isRunning()) {
      // A recovery joins the future.
      return completedFuture(execute("finish", key, statement));
    }
    CompletableFuture<Boolean> answer =
        database.autoCommit(request).execute("finish", key, statement);
    request.instance.after(
        World.TIMEOUT, () -> answer.completeExceptionally(new Network.Broken("Timed out")));
    return answer;
  }

  private boolean move(Session session, String key, Stage stage, byte[] receipt) {
    OperationRow row = session.read(key, OperationRow.class);
    if (row == null || row.stage() == Stage.ANSWERED) {
      return false;
    }
    session.write(key, row(key, stage, row.request(), receipt));
    return true;
  }

  private OperationRow row(String key, Stage stage, byte[] asked, byte[] receipt) {
    return new OperationRow(
        key, request.operation.name(), stage, asked, receipt, 0, Duration.ZERO, 0);
  }

  private <T> T execute(String verb, @Nullable String row, Function<Session, T> statement) {
    return fiber.await(
        () ->
            (transaction != null ? transaction : database.autoCommit(request))
                .execute(verb, row, statement));
  }

  @Override
  public void requireIdle() {
    if (transaction != null) {
      throw new IllegalStateException("A transaction is open");
    }
  }

  @Override
  public <T> T inTransaction(Callable<T> work) throws Exception {
    Session session = fiber.once(() -> database.begin(request));
    T result;
    transaction = session;
    try {
      result = work.call();
    } catch (Exception failure) {
      fiber.await(session::rollBack);
      throw failure;
    } finally {
      transaction = null;
    }
    fiber.await(session::commit);
    return result;
  }

  @Override
  public long nanos() {
    return fiber.once(request.instance::nanos);
  }
}
