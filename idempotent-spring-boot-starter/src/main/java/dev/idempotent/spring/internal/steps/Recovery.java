package dev.idempotent.spring.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.run.RunningCall;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Recovers one operation's unfinished calls. It has threads of its own, so that a recovery that
 * hangs or fails holds up no other operation's, and only one of its own threads.
 */
final class Recovery implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog(Recovery.class);
  private static final int AT_ONCE = 4;
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Resumables resumables;
  private final Operations records;
  private final Operation operation;
  private final Driver.Work method;
  private final Driver driver;
  private final Duration after;
  private final ScheduledExecutorService threads;
  private final AtomicLong nextLine = new AtomicLong(System.nanoTime());
  private final AtomicLong notLogged = new AtomicLong();

  @SuppressWarnings("FutureReturnValueIgnored") // A pass catches its failures.
  Recovery(
      Resumables resumables,
      Resumable resumable,
      Driver.Work method,
      Driver driver,
      Duration after) {
    Operation own = resumable.operation();
    this.resumables = resumables;
    this.records = resumables.recordsOf(resumable);
    // It neither waits for a key nor goes on without one, whatever a client's call would do.
    this.operation =
        Operation.builder(own.name(), own.ttl())
            .lease(requireNonNull(own.lease()))
            .resumable(true)
            .build();
    this.method = method;
    this.driver = driver;
    this.after = after;
    CustomizableThreadFactory factory = new CustomizableThreadFactory("idempotent-recovery-");
    factory.setDaemon(true);
    this.threads = Executors.newScheduledThreadPool(AT_ONCE, factory);
    long pause = Math.max(100, Math.min(after.toMillis(), 60_000));
    for (int i = 1; i <= AT_ONCE; i++) {
      threads.scheduleWithFixedDelay(this::pass, pause * i / AT_ONCE, pause, TimeUnit.MILLISECONDS);
    }
  }

  private void pass() {
    try {
      for (List<OperationRow> due = due(); !due.isEmpty(); due = due()) {
        for (OperationRow call : due) {
          if (!threads.isShutdown() && records.postpone(call, pauseAfter(call.failures())).join()) {
            recover(call);
          }
        }
      }
    } catch (RuntimeException failure) {
      if (!threads.isShutdown()) {
        report(
            "Could not look for unfinished calls of " + operation.name() + "; will try again",
            failure);
      }
    }
  }

  private List<OperationRow> due() {
    return threads.isShutdown() ? List.of() : records.due(4 * AT_ONCE).join();
  }

  private void recover(OperationRow due) {
    Answer answer = run(due.key(), due);
    if (answer.outcome() == Outcome.DUPLICATE_REQUEST) {
      // The key is done but the operation is not, as after a fallback or a lost write. The done key
      // keeps clients out, and a second key keeps other recoveries out.
      answer.report();
      answer = run(due.key() + "#recovery", due);
    }
    if (answer.outcome() != Outcome.RELEASED) {
      answer.report();
      return;
    }
    try {
      answer.get();
    } catch (Throwable failure) {
      Duration pause = pauseAfter(due.failures() + 1);
      report(
          "The recovery of "
              + due.key()
              + " failed ("
              + (due.failures() + 1)
              + " times so far), and runs again in "
              + pause,
          failure);
      records.countFailure(due.key(), pause).join();
    }
  }

  /**
   * Runs the recovery under a key, and frees that afterwards. A recovery has no answer to store: a
   * client's retry makes one from the steps.
   */
  private Answer run(String key, OperationRow due) {
    Call call =
        new Call(
            operation,
            key,
            List.of(),
            result -> true,
            null,
            CallerTransaction.NONE,
            code -> code.text(Locale.ENGLISH));
    return driver.run(call, Reply.NONE, running -> finish(running, due));
  }

  private @Nullable Object finish(RunningCall call, OperationRow due) throws Throwable {
    Attempt attempt = resumables.begin(call.claim(), due.key());
    // A client may have finished it since it was found due.
    if (attempt.isUnfinished()) {
      call.resume(attempt);
      method.run(call);
      attempt.recovered();
      LOG.info("Recovered " + call.key());
    }
    return null;
  }

  private Duration pauseAfter(int failures) {
    Duration doubled = after.multipliedBy(1L << Math.min(failures, 20));
    return Collections.max(List.of(after, Collections.min(List.of(doubled, LONGEST_PAUSE))));
  }

  /** Logs one failure a minute. The endpoint and the meters show them all. */
  private void report(String text, Throwable failure) {
    long next = nextLine.get();
    long now = System.nanoTime();
    if (now - next >= 0 && nextLine.compareAndSet(next, now + QUIET_NANOS)) {
      long others = notLogged.getAndSet(0);
      LOG.error(
          text + (others == 0 ? "" : "; " + others + " other failures were not logged"), failure);
    } else {
      notLogged.incrementAndGet();
      LOG.debug(text, failure);
    }
  }

  /** Lets running recoveries end: the guard waits for them as for any call. */
  @Override
  public void close() {
    threads.shutdown();
  }
}
