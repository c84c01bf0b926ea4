package dev.idempotent.spring.simulation;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.OperationRow.Stage;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.spring.internal.jdbc.Operations;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds the promises of docs/resumable.md. */
final class StepChecker {
  private final Scheduler scheduler;
  private final SimulatedDatabase database;

  /** By key and step, what the application's own tables hold, and what attempts were given. */
  private final Map<String, String> written = new HashMap<>();

  private final Map<String, Object> given = new HashMap<>();
  private final Map<String, String> asked = new HashMap<>();
  private final Set<String> charged = new HashSet<>();

  StepChecker(Scheduler scheduler, SimulatedDatabase database) {
    this.scheduler = scheduler;
    this.database = database;
  }

  void committed(Request request, String key, String step, String result) {
    if (written.put(key + step, result) != null) {
      scheduler.violated("A step committed twice: " + step + " by " + request);
    } else if (written.containsKey(key + "close") && written.containsKey(key + "cancel")) {
      scheduler.violated("An operation went both ways: " + step + " by " + request);
    } else if (!isRecorded(key, step)) {
      scheduler.violated("A step committed without its record: " + step + " by " + request);
    }
    servesOneRequest(request, key);
  }

  void charged(Request request, String key) {
    scheduler.trace(() -> request + " charges");
    if (database.committed(key, OperationRow.class) == null) {
      scheduler.violated("Remote work began before its operation was on record: " + request);
    } else if (!charged.add(key)) {
      scheduler.saw(Sight.REMOTE_STEP_REPEATED);
    }
    servesOneRequest(request, key);
  }

  void gave(Request request, String key, String step, Object result) {
    if (!isRecorded(key, step)) {
      scheduler.violated("A step gave a result that is not on record: " + step + " of " + request);
    } else if (!given.computeIfAbsent(key + step, first -> result).equals(result)
        || !result.equals(written.getOrDefault(key + step, result.toString()))) {
      scheduler.violated("Attempts went on with different results: " + step + " of " + request);
    }
    servesOneRequest(request, key);
  }

  private void servesOneRequest(Request request, String key) {
    if (!request.isRecovery
        && !asked.computeIfAbsent(key, first -> request.asks).equals(request.asks)) {
      scheduler.violated("Two different requests shared an operation: " + request);
    }
  }

  /** An attempt fails only through its own work, its database, or a rival that it is told of. */
  void threw(Request request, Throwable failure, boolean hadRival) {
    String code = failure instanceof IdempotencyException refusal ? refusal.getCode() : "";
    boolean toldOfRival =
        code.equals(ErrorCode.REQUEST_IN_PROGRESS.code())
            || code.equals(ErrorCode.KEY_REUSED.code());
    if (code.equals(ErrorCode.REQUEST_IN_PROGRESS.code()) && failure.getCause() == null) {
      scheduler.saw(Sight.TAKEN_ANOTHER_WAY);
    }
    // A recovery's last write may wait too long for a lock, and is then due again.
    boolean heldUp = request.isRecovery && Operations.isContention(failure);
    if (!(failure instanceof Script.Failure)
        && !request.lostDatabase
        && !((toldOfRival || heldUp) && hadRival)) {
      scheduler.violated("An attempt failed without cause: " + request + " threw " + failure);
    }
  }

  /** Returns the result of the operation's last step, or null if that has not committed. */
  @Nullable String resultOf(String key) {
    return written.getOrDefault(key + "close", written.get(key + "cancel"));
  }

  /** With {@code recovered}, the recoveries have had their turn and no fault was left. */
  void atRest(String key, boolean recovered) {
    OperationRow row = database.committed(key, OperationRow.class);
    List<String> names = StepTables.steps(database, key).stream().map(Step::name).toList();
    if (Set.copyOf(names).size() < names.size()) {
      scheduler.violated("A step is on record twice: " + key + " has " + names);
    } else if (row != null && row.stage() != Stage.UNFINISHED && resultOf(key) == null) {
      scheduler.violated("An operation finished halfway: " + key + " has " + names);
    } else if (row != null && row.stage() == Stage.UNFINISHED && recovered) {
      scheduler.violated("An operation stays unfinished: " + key + " has " + names);
    }
  }

  private boolean isRecorded(String key, String name) {
    return StepTables.steps(database, key).stream().anyMatch(step -> step.name().equals(name));
  }
}
