package dev.idempotent.spring.internal.observability;

import dev.idempotent.spring.IdempotencyEvent;
import java.util.concurrent.BlockingQueue;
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
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Publishes events in order on a thread of its own, and drops what its listeners cannot take. */
final class EventQueue implements AutoCloseable {

  static final int CAPACITY = 10_000;

  private static final Log LOG = LogFactory.getLog(EventQueue.class);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Waking a thread for each event would cost a duplicate more than its refusal does. */
  private static final long GATHER_MILLIS = 20;

  private final ApplicationEventPublisher publisher;
  private final BlockingQueue<IdempotencyEvent> waiting = new LinkedBlockingQueue<>(CAPACITY);
  private final ScheduledThreadPoolExecutor thread;
  private final AtomicLong dropped = new AtomicLong();

  // True until the first flush: while the application starts, its listeners are not all there.
  private final AtomicBoolean due = new AtomicBoolean(true);
  private long failureLoggedAt = System.nanoTime() - REPORT_NANOS;
  private long dropLoggedAt = failureLoggedAt;

  EventQueue(String name, ApplicationEventPublisher publisher) {
    this.publisher = publisher;
    CustomizableThreadFactory threads = new CustomizableThreadFactory("idempotent-" + name + "-");
    threads.setDaemon(true);
    this.thread =
        new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Publishing catches everything.
  void add(IdempotencyEvent event) {
    if (!waiting.offer(event)) {
      dropped.incrementAndGet();
    }
    if (!due.get() && due.compareAndSet(false, true)) {
      thread.schedule(this::publishAll, GATHER_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** Publishes what is waiting, and from then on whatever comes. */
  CompletableFuture<Void> flush() {
    return CompletableFuture.runAsync(this::publishAll, thread);
  }

  private void publishAll() {
    due.set(false);
    for (IdempotencyEvent event = waiting.poll(); event != null; event = waiting.poll()) {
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

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
