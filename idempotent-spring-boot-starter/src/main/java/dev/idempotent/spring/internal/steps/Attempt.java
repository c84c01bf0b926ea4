package dev.idempotent.spring.internal.steps;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.internal.tx.Resumption;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.util.Assert;

/**
 * The steps of one run of a resumable method, or of its recovery. Each step is looked up in the
 * {@link History}, and only else run and recorded. Threads take turns, except in remote work.
 */
final class Attempt implements Resumption.Steps {
  private final Resumable resumable;
  private final Call call;
  private final History history;
  private final Lock turn = new ReentrantLock();
  private final Set<String> used = ConcurrentHashMap.newKeySet();
  private final Set<String> reached = ConcurrentHashMap.newKeySet();
  private final Set<String> failed = ConcurrentHashMap.newKeySet();
  private final Set<Thread> inStep = ConcurrentHashMap.newKeySet();

  /** Remote steps whose work has begun, and whose result is not on record. */
  private final Set<String> unconfirmed = ConcurrentHashMap.newKeySet();

  private volatile boolean answered;

  /** Whether a commit has failed, which may stand all the same. */
  private volatile boolean inDoubt;

  Attempt(Resumable resumable, Call call, History history) {
    this.resumable = resumable;
    this.call = call;
    this.history = history;
  }

  @Override
  public String key() {
    return history.key();
  }

  @Override
  public @Nullable Object local(String name, Type type, Callable<?> work) throws Exception {
    return step(name, type, stored -> inTurn(() -> commit(stored, type, work)));
  }

  @Override
  public @Nullable Object remote(String name, Type type, Callable<?> work) throws Exception {
    return step(
        name,
        type,
        stored -> {
          Step earlier = inTurn(() -> unlessOvertaken(() -> announce(stored)).orElse(null));
          if (earlier != null) {
            return earlier;
          }
          unconfirmed.add(stored);
          Object result;
          try {
            result = work.call();
          } catch (Exception failure) {
            return inTurn(() -> recordedByAnother(stored, failure));
          }
          Step step = resumable.results().write(key(), stored, type, result);
          return inTurn(() -> unlessOvertaken(() -> record(step)));
        });
  }

  private @Nullable Object step(String given, Type type, Recording recording) throws Exception {
    Assert.hasText(given, "The name of a step must not be blank");
    String name = Keys.bounded(given);
    resumable.results().check(type);
    if (!inStep.add(Thread.currentThread())) {
      throw new IllegalStateException(
          "The step " + name + " is inside another step; run them one after the other");
    }
    try {
      if (!used.add(name)) {
        throw new IllegalStateException(
            "The step "
                + name
                + " is used twice in one attempt; give each its own name, such as one with the item's id");
      }
      return run(name, type, recording);
    } finally {
      inStep.remove(Thread.currentThread());
    }
  }

  private @Nullable Object run(String name, Type type, Recording recording) throws Exception {
    try {
      resumable.database().requireIdle();
      Step step = recording.record(name);
      unconfirmed.remove(name);
      Object result = read(step, type);
      failed.remove(name);
      return result;
    } catch (Throwable failure) {
      used.remove(name);
      failed.add(name);
      throw failure;
    }
  }

  /** Runs the work and records it in one transaction, unless another holder gets there first. */
  private Step commit(String name, Type type, Callable<?> work) throws Exception {
    return unlessOvertaken(
        () -> {
          Step step = recordedOrAllowed(name).orElse(null);
          if (step == null) {
            step =
                resumable
                    .database()
                    .inTransaction(
                        () -> {
                          Step done = resumable.results().write(key(), name, type, work.call());
                          writeOrWait(
                              () -> {
                                history.open();
                                history.append(done);
                              });
                          inDoubt = true;
                          return done;
                        });
            inDoubt = false;
            history.committed();
            history.appended(step);
          }
          return step;
        });
  }

  /** Puts the operation on record before remote work has any effect. */
  private Optional<Step> announce(String name) {
    history.refreshIfOld();
    Optional<Step> earlier = recordedOrAllowed(name);
    if (earlier.isEmpty()) {
      writeOrWait(history::open);
      history.committed();
    }
    return earlier;
  }

  /** What the other service has done is recorded even if the operation has ended meanwhile. */
  private Step record(Step step) {
    Step earlier = history.get(step.name());
    if (earlier != null) {
      return earlier;
    }
    resumable.database().requireIdle();
    if (history.isAnswered()) {
      LogFactory.getLog(Attempt.class)
          .error(
              "The remote step "
                  + step.name()
                  + " of "
                  + key()
                  + " took effect after another holder had finished the operation without it. Check what the other service did.");
    } else {
      writeOrWait(history::open);
      history.committed();
    }
    writeOrWait(() -> history.append(step));
    history.appended(step);
    return step;
  }

  private Optional<Step> recordedOrAllowed(String name) {
    Step step = history.get(name);
    if (step == null && history.wasTakenAnotherWay(reached)) {
      // A retry starts afresh, and so sees all that has happened.
      throw call.wording().error(ErrorCode.REQUEST_IN_PROGRESS, null);
    }
    if (step == null && !history.allowsStepAfter(reached)) {
      throw resumable.stuck(
          call,
          "it has finished without the step "
              + name
              + ". If its recovery takes another way, have the method look at resultOf those steps.",
          null);
    }
    return Optional.ofNullable(step);
  }

  /** A frozen holder's open transaction can hold our write up for as long as it likes. */
  private void writeOrWait(Runnable write) {
    try {
      write.run();
    } catch (DataAccessException failure) {
      throw Operations.isContention(failure)
          ? call.wording().error(ErrorCode.REQUEST_IN_PROGRESS, failure)
          : failure;
    }
  }

  /** Tries again for as long as a failure turns out to come from another holder's progress. */
  private <T> T unlessOvertaken(Callable<T> action) throws Exception {
    while (true) {
      try {
        return action.call();
      } catch (Exception failure) {
        if (inDoubt || !learnsMore(failure)) {
          throw failure;
        }
      }
    }
  }

  private Step recordedByAnother(String name, Exception failure) throws Exception {
    Step step = learnsMore(failure) ? history.get(name) : null;
    if (step == null) {
      throw failure;
    }
    return step;
  }

  private boolean learnsMore(Exception failure) {
    try {
      resumable.database().requireIdle();
      return history.refresh();
    } catch (DataAccessException unreachable) {
      failure.addSuppressed(unreachable);
      return false;
    }
  }

  @Override
  public @Nullable Object resultOf(String name, Type type) {
    turn.lock();
    try {
      clearDoubt();
      Step step = history.get(Keys.bounded(name));
      return step == null ? null : read(step, type);
    } finally {
      turn.unlock();
    }
  }

  private @Nullable Object read(Step step, Type type) {
    reached.add(step.name());
    try {
      return resumable.results().read(key(), step, type);
    } catch (Exception unreadable) {
      throw resumable.stuck(
          call,
          "the result of its step "
              + step.name()
              + " cannot be read. If its type has changed, keep the former one until the operations that began with it have finished.",
          unreadable);
    }
  }

  private <T extends @Nullable Object> T inTurn(Callable<T> action) throws Exception {
    turn.lock();
    try {
      clearDoubt();
      return action.call();
    } finally {
      turn.unlock();
    }
  }

  private void clearDoubt() {
    if (inDoubt) {
      resumable.database().requireIdle();
      history.refresh();
      inDoubt = false;
    }
  }

  /** Called when the key completes. If this write is lost, recovery or a retry makes up for it. */
  CompletableFuture<?> answer(byte[] receipt) {
    answered = true;
    // A method that has returned before its steps has left the operation where it was.
    return reached.isEmpty() && used.isEmpty() && failed.isEmpty() && history.isUnfinished()
        ? completedFuture(null)
        : finish(receipt);
  }

  private CompletableFuture<?> finish(byte @Nullable [] receipt) {
    unconfirmed.forEach(step -> resumable.endedWithout(step, key()));
    return history.finish(receipt);
  }

  /** A returned failure finishes the operation only if it follows from steps that all went well. */
  @Override
  public CompletableFuture<?> returned() {
    boolean settled =
        !answered
            && !reached.isEmpty()
            && failed.isEmpty()
            && inStep.isEmpty()
            && history.isCoveredBy(reached);
    return settled ? finish(null).exceptionally(lost -> null) : completedFuture(null);
  }

  boolean isUnfinished() {
    return history.isUnfinished();
  }

  /** Called when a recovery has returned. */
  void recovered() {
    answered = true;
    finish(null).join();
  }

  private interface Recording {
    Step record(String name) throws Exception;
  }
}
