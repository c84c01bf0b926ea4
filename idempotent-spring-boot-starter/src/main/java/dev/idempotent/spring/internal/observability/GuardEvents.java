package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.ClaimLostEvent;
import dev.idempotent.spring.DuplicateCallEvent;
import dev.idempotent.spring.IdempotencyEvent;
import dev.idempotent.spring.OutcomeUnknownEvent;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Publishes duplicates, lost claims and unknown outcomes as application events. The guard's threads
 * only queue them. One thread of our own calls the application's listeners, which may block.
 */
final class GuardEvents implements GuardListener, SmartLifecycle, AutoCloseable {

  static final int CAPACITY = 10_000;

  private static final Log LOG = LogFactory.getLog(GuardEvents.class);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long SHUTDOWN_SECONDS = 5;

  /** Waking the thread for each event would cost a duplicate more than its refusal does. */
  private static final long GATHER_MILLIS = 20;

  private final ApplicationEventPublisher publisher;
  private final ScheduledThreadPoolExecutor thread;

  // An incident is reported only once, so it has its own queue, which no storm of retries can fill.
  private final Queue<IdempotencyEvent> incidents = new LinkedBlockingQueue<>(CAPACITY);
  private final Queue<IdempotencyEvent> retries = new LinkedBlockingQueue<>(CAPACITY);
  private final AtomicLong dropped = new AtomicLong();

  // True until start(): while the application starts, its listeners are not all there.
  private final AtomicBoolean scheduled = new AtomicBoolean(true);
  private volatile boolean running;
  private long failureLoggedAt = System.nanoTime() - REPORT_NANOS;
  private long dropLoggedAt = failureLoggedAt;

  GuardEvents(ApplicationEventPublisher publisher) {
    this.publisher = publisher;
    CustomizableThreadFactory threads = new CustomizableThreadFactory("idempotent-events-");
    threads.setDaemon(true);
    thread = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public void endedUnusually(Call call, Outcome outcome) {
    String operation = call.operation().name();
    String key = call.key();
    switch (outcome) {
      case UNGUARDED, STORE_UNAVAILABLE -> {}
      case ABANDONED -> add(incidents, new OutcomeUnknownEvent(publisher, operation, key));
      case OUTCOME_UNKNOWN -> add(retries, new OutcomeUnknownEvent(publisher, operation, key));
      default -> add(retries, new DuplicateCallEvent(publisher, operation, key, outcome.label()));
    }
  }

  @Override
  public void claimLost(Call call) {
    add(incidents, new ClaimLostEvent(publisher, call.operation().name(), call.key()));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Publishing catches everything.
  private void add(Queue<IdempotencyEvent> queue, IdempotencyEvent event) {
    if (!queue.offer(event)) {
      dropped.incrementAndGet();
    }
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      thread.schedule(this::publishAll, GATHER_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void publishAll() {
    scheduled.set(false);
    while (!incidents.isEmpty() || !retries.isEmpty()) {
      IdempotencyEvent event = (incidents.isEmpty() ? retries : incidents).remove();
      try {
        publisher.publishEvent(event);
      } catch (Throwable failure) {
        if (System.nanoTime() - failureLoggedAt >= REPORT_NANOS) {
          failureLoggedAt = System.nanoTime();
          LOG.error("A listener failed on " + event, failure);
        }
      }
      if (dropped.get() > 0 && System.nanoTime() - dropLoggedAt >= REPORT_NANOS) {
        dropLoggedAt = System.nanoTime();
        LOG.warn(
            "Dropped " + dropped.getAndSet(0) + " events, since a listener is slow with " + event);
      }
    }
  }

  /** Stops after the guard has settled its calls, and before any listener is destroyed. */
  @Override
  public int getPhase() {
    return 0;
  }

  @Override
  public void start() {
    running = true;
    thread.execute(this::publishAll);
  }

  @Override
  public void stop() {
    running = false;
    CompletableFuture.runAsync(this::publishAll, thread)
        .completeOnTimeout(null, SHUTDOWN_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
