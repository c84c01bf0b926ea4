package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;

import dev.idempotent.internal.guard.Causes;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;

/**
 * Rows under READ COMMITTED, behind a network. A write locks its row until its transaction ends,
 * and a frozen instance keeps its locks.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are passed on.
final class SimulatedDatabase {
  private static final long LOCK_TIMEOUT = 300 * MS;

  final Network network;
  private final Scheduler scheduler;
  private final Bug bug;
  private final Map<String, Object> rows = new HashMap<>();
  private final Map<String, Session> locks = new HashMap<>();
  private final List<Session> open = new ArrayList<>();

  SimulatedDatabase(Scheduler scheduler, Bug bug) {
    this.scheduler = scheduler;
    this.bug = bug;
    this.network = new Network(scheduler, new Server(scheduler, false), false);
  }

  <T> @Nullable T committed(String id, Class<T> type) {
    return type.cast(rows.get(id));
  }

  Session begin(Request request) {
    Session session = new Session(request, false);
    open.add(session);
    return session;
  }

  /** For one statement that commits by itself. */
  Session autoCommit(Request request) {
    return new Session(request, true);
  }

  /** The database takes a while to notice that a client has died. */
  void disconnect(Instance dead) {
    for (Session session : open) {
      if (session.request.instance.equals(dead)) {
        scheduler.after(scheduler.between(0, 500 * MS), session::close);
      }
    }
  }

  final class Session {
    private final Request request;
    private final boolean autoCommit;
    private final Map<String, Object> writes = new HashMap<>();
    private final List<Runnable> effects = new ArrayList<>();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private boolean committed;

    private Session(Request request, boolean autoCommit) {
      this.request = request;
      this.autoCommit = autoCommit;
    }

    /** Sends a statement that waits for the lock on {@code row}, if it names one. */
    <T> CompletableFuture<T> execute(
        String verb, @Nullable String row, Function<Session, T> statement) {
      Supplier<String> what = () -> verb + (row == null ? "" : " " + row) + " by " + request;
      return network
          .<T>send(
              request.instance,
              what,
              false,
              late -> {
                CompletableFuture<T> result = new CompletableFuture<>();
                whenUnlocked(what, row, statement, result);
                return result;
              })
          .exceptionally(
              failure -> {
                if (Causes.unwrap(failure) instanceof DataAccessException refused) {
                  throw refused;
                }
                request.lostDatabase = true;
                throw new DataAccessResourceFailureException("The connection broke", failure);
              });
    }

    private <T> void whenUnlocked(
        Supplier<String> what,
        @Nullable String row,
        Function<Session, T> statement,
        CompletableFuture<T> result) {
      Session other = row == null || bug == Bug.ROW_NOT_LOCKED ? null : locks.get(row);
      if (result.isDone()) {
        return;
      } else if (closed.isDone()) {
        result.completeExceptionally(new Network.Broken("The session is closed"));
      } else if (other != null && !other.equals(this)) {
        scheduler.saw(Sight.LOCK_WAIT);
        scheduler.trace(() -> "  database: " + what.get() + " waits for " + other.request);
        other.closed.thenRun(() -> whenUnlocked(what, row, statement, result));
        scheduler.after(LOCK_TIMEOUT, () -> timeOut(result));
      } else {
        try {
          T value = statement.apply(this);
          scheduler.trace(() -> "  database: " + what.get());
          if (autoCommit) {
            apply();
          }
          result.complete(value);
        } catch (DataAccessException refused) {
          scheduler.trace(() -> "  database: " + what.get() + " -> " + refused.getMessage());
          result.completeExceptionally(refused);
        }
      }
    }

    private void timeOut(CompletableFuture<?> result) {
      if (!result.isDone()) {
        scheduler.saw(Sight.LOCK_TIMEOUT);
        result.completeExceptionally(
            new CannotAcquireLockException("Lock time-out", new SQLTimeoutException()));
      }
    }

    <T> @Nullable T read(String id, Class<T> type) {
      return type.cast(writes.getOrDefault(id, rows.get(id)));
    }

    void write(String id, Object row) {
      locks.put(id, this);
      writes.put(id, row);
    }

    /** Stands for the application's own writes. */
    void onCommit(Runnable effect) {
      effects.add(effect);
    }

    CompletableFuture<Boolean> commit() {
      CompletableFuture<Boolean> answer = execute("commit", null, Session::apply);
      answer.exceptionally(
          lost -> {
            // The commit may still be on its way, and then it races the connection's end.
            scheduler.after(scheduler.between(0, 500 * MS), this::abandon);
            return false;
          });
      return bug == Bug.REFUSED_COMMIT_CONFIRMED ? answer.exceptionally(lost -> true) : answer;
    }

    private void abandon() {
      scheduler.saw(committed ? Sight.UNANSWERED_COMMIT_STANDS : Sight.UNANSWERED_COMMIT_UNDONE);
      close();
    }

    /** It cannot fail: a connection that breaks is rolled back too. */
    CompletableFuture<Boolean> rollBack() {
      scheduler.trace(() -> "  database: rollback by " + request);
      scheduler.after(MS / 2, this::close);
      return request.instance.delay(MS);
    }

    private boolean apply() {
      committed = true;
      rows.putAll(writes);
      effects.forEach(Runnable::run);
      close();
      return true;
    }

    private void close() {
      writes.keySet().forEach(id -> locks.remove(id, this));
      open.remove(this);
      closed.complete(true);
    }
  }
}
