package dev.idempotent.spring.simulation;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.simulation.SimulatedDatabase.Session;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.dao.DataAccessException;

/**
 * A durable method, for one call or a batch. It follows {@code DurableRecord} and {@code
 * TransactionWatch}, which need a real connection.
 */
final class DurableMethod {
  private static final Entry IN_PROGRESS = new Entry(State.RUNNING, 0, Duration.ZERO, new byte[0]);

  private final Scheduler scheduler;
  private final SimulatedDatabase database;
  private final Checker checker;

  DurableMethod(Scheduler scheduler, SimulatedDatabase database, Checker checker) {
    this.scheduler = scheduler;
    this.database = database;
    this.checker = checker;
  }

  /** Returns whether the work has committed; else its claims know why not, or it throws. */
  boolean run(Fiber fiber, Map<Request, Claim> claims) {
    Request first = claims.keySet().iterator().next();
    Session session = fiber.once(() -> database.begin(first));
    try {
      if (!insertRows(fiber, session, claims)) {
        fiber.await(session::rollBack);
        return false;
      }
      fiber.await(() -> first.instance.delay(first.duration));
      if (first.script.effect == Request.Effect.NONE) {
        throw new Script.Failure();
      }
    } catch (RuntimeException failure) {
      fiber.await(session::rollBack);
      claims.values().forEach(claim -> claim.learn(Fact.ROLLED_BACK));
      throw failure;
    }
    try {
      fiber.await(session::commit);
    } catch (DataAccessException lost) {
      claims.values().forEach(claim -> claim.learn(Fact.IN_DOUBT));
      claims.values().forEach(claim -> claim.learn(Fact.COMMIT_LOST));
      throw lost;
    }
    claims.values().forEach(claim -> claim.learn(Fact.COMMITTED));
    return true;
  }

  /** Returns whether any call is left to run. */
  private boolean insertRows(Fiber fiber, Session session, Map<Request, Claim> claims) {
    List<Claim> own = new ArrayList<>(claims.values());
    try {
      claims.forEach(
          (request, claim) ->
              fiber
                  .await(
                      () -> session.execute("insert", request.key, in -> take(in, request, claim)))
                  .ifPresent(
                      earlier -> {
                        scheduler.saw(Sight.ROW_STOPS_SECOND_RUN);
                        claim.found(earlier);
                        own.remove(claim);
                      }));
      return !own.isEmpty();
    } catch (DataAccessException failure) {
      if (!Operations.isContention(failure)) {
        throw failure;
      }
      own.forEach(claim -> claim.found(IN_PROGRESS));
      return false;
    }
  }

  private Optional<Entry> take(Session session, Request request, Claim claim) {
    Entry earlier = session.read(request.key, Entry.class);
    if (earlier == null) {
      byte[] receipt = claim.call().receiptFor(() -> resultOf(request));
      session.write(request.key, new Entry(State.DONE, 0, Duration.ZERO, receipt));
      session.onCommit(() -> checker.committed(request));
    }
    return Optional.ofNullable(earlier);
  }

  static String resultOf(Request request) {
    return "result of #" + request.number;
  }
}
