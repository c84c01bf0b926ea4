package dev.idempotent.spring.internal.steps;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.OperationRow.Stage;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt knows of its operation's record, and the writes that add to it. Not thread-safe.
 *
 * <p>Steps are numbered as they are recorded, and the number is unique. So a holder that has missed
 * another's step, having been frozen past its lease, cannot record one before it has read that.
 */
final class History {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Call call;
  private final StepDatabase records;
  private final Map<String, Step> steps = new LinkedHashMap<>();

  /** The steps that another holder has recorded since this attempt began. */
  private final Set<String> othersSteps = new HashSet<>();

  private long readAt;
  private String key;
  private @Nullable OperationRow row;
  private @Nullable Stage stage;

  /** Reads the record, under this key or else under a former one that is this call's alone. */
  History(Call call, String ownKey, StepDatabase records) {
    this.call = call;
    this.records = records;
    this.readAt = records.nanos();
    this.key = ownKey;
    Iterator<FormerKey> formers =
        call.otherKeys().stream()
            .filter(former -> former.kind() != FormerKey.Kind.SHARED)
            .iterator();
    Optional<OperationRow> found = records.find(key);
    while (found.isEmpty() && formers.hasNext()) {
      found = records.find(formers.next().key());
    }
    found.ifPresent(this::take);
  }

  private void take(OperationRow found) {
    row = found;
    key = found.key();
    stage = found.stage();
    steps.clear();
    records.steps(key).forEach(step -> steps.put(step.name(), step));
  }

  /** Returns what keeps the method from running, as the guard's store would hold it. */
  Optional<Entry> obstacle() {
    if (row == null) {
      return Optional.empty();
    }
    return switch (row.stage()) {
      case ANSWERED, OTHER_FORMAT -> Optional.of(row.entry());
      // Another request owns the record. Reporting it as running frees the key for that request.
      default ->
          call.repeats(row.request())
              ? Optional.empty()
              : Optional.of(new Entry(State.RUNNING, 0, Duration.ZERO, row.request()));
    };
  }

  /** Reads the record again, and returns whether another holder has added to it. */
  boolean refresh() {
    Stage before = stage;
    Set<String> known = Set.copyOf(steps.keySet());
    readAt = records.nanos();
    Optional<OperationRow> found = records.find(key);
    if (found.isPresent() && !call.repeats(found.get().request())) {
      throw call.wording().error(ErrorCode.KEY_REUSED, null);
    }
    found.ifPresent(this::take);
    steps.keySet().stream().filter(name -> !known.contains(name)).forEach(othersSteps::add);
    return stage != before || steps.size() > known.size();
  }

  /** Reads the record again if so much time has passed that the key may have had another holder. */
  void refreshIfOld() {
    if (records.nanos() - readAt > FRESH_NANOS) {
      refresh();
    }
  }

  /**
   * Returns whether another holder has meanwhile recorded a step that this attempt has passed by.
   */
  boolean wasTakenAnotherWay(Set<String> reached) {
    return !reached.containsAll(othersSteps);
  }

  boolean isCoveredBy(Set<String> reached) {
    return reached.containsAll(steps.keySet());
  }

  boolean isAnswered() {
    return stage == Stage.ANSWERED;
  }

  boolean isUnfinished() {
    return stage == Stage.UNFINISHED;
  }

  String key() {
    return key;
  }

  @Nullable Step get(String name) {
    return steps.get(name);
  }

  /**
   * Returns whether a new step may run. In a finished operation it may only follow all that are on
   * record: else that has ended in another way, such as a cancellation.
   */
  boolean allowsStepAfter(Set<String> reached) {
    return stage == null
        || stage == Stage.UNFINISHED
        || (stage == Stage.FINISHED && isCoveredBy(reached));
  }

  /** Writes the operation as unfinished. Call {@link #committed} after the commit. */
  void open() {
    if (stage == null) {
      records.open(key, call.receiptFor(null));
    } else if (stage != Stage.UNFINISHED && !records.reopen(key)) {
      throw new IllegalStateException("The record of " + key + " has been closed or removed");
    }
  }

  /** Does both in one round trip where it can. */
  void openAndAppend(Step step) {
    if (stage == null) {
      records.openWith(key, call.receiptFor(null), step);
    } else {
      open();
      append(step);
    }
  }

  void append(Step step) {
    records.append(key, steps.size(), step);
  }

  /** Notes that {@link #open} has committed. */
  void committed() {
    stage = Stage.UNFINISHED;
  }

  void appended(Step step) {
    readAt = records.nanos();
    steps.put(step.name(), step);
  }

  /** Marks it finished; a null receipt leaves the answer to a retry. */
  CompletableFuture<?> finish(byte @Nullable [] receipt) {
    if (receipt == null && stage != Stage.UNFINISHED) {
      return completedFuture(null);
    }
    return records.finish(key, stage == null ? call.receiptFor(null) : null, steps.size(), receipt);
  }
}
