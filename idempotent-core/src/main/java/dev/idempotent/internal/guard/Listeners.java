package dev.idempotent.internal.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells every listener, and keeps their failures and their slowness out of the life cycle. News
 * that arises on the timer's thread or a store's is queued, and told on the listeners' own thread.
 */
final class Listeners implements GuardListener.OfEveryCall {

  /** Beyond this, a listener is stuck and news is dropped. Lost claims get as much room again. */
  static final int MAX_QUEUED = 100_000;

  private static final System.Logger LOG = System.getLogger(Listeners.class.getName());

  private final List<GuardListener> listeners;
  private final List<OfEveryCall> ofEveryCall;
  private final Ticker ticker;
  private final Queue<Runnable> queued = new ConcurrentLinkedQueue<>();
  private final AtomicInteger untold = new AtomicInteger();
  private final AtomicBoolean telling = new AtomicBoolean();

  Listeners(List<GuardListener> listeners, Ticker ticker, Time time) {
    this.listeners = List.copyOf(listeners);
    this.ofEveryCall =
        listeners.stream()
            .filter(OfEveryCall.class::isInstance)
            .map(OfEveryCall.class::cast)
            .toList();
    this.ticker = ticker;
    // Once a tick, since waking a thread for each store operation would slow every call.
    ticker.add(
        now -> {
          if (!queued.isEmpty() && telling.compareAndSet(false, true)) {
            time.runAside(this::tellQueued);
          }
          return !queued.isEmpty();
        });
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    List<Consumer<Outcome>> reports = new ArrayList<>(ofEveryCall.size());
    tell(ofEveryCall, listener -> reports.add(listener.started(call)));
    return outcome -> tell(reports, report -> report.accept(outcome));
  }

  @Override
  public void endedUnusually(Call call, Outcome outcome) {
    tell(listeners, listener -> listener.endedUnusually(call, outcome));
  }

  @Override
  public void claimLost(Call call) {
    queue(() -> tell(listeners, listener -> listener.claimLost(call)), 2 * MAX_QUEUED);
  }

  @Override
  public void storeCalled(String command, long nanos, @Nullable Throwable failure) {
    later(() -> tell(listeners, listener -> listener.storeCalled(command, nanos, failure)));
  }

  /** Runs the task on the listeners' thread, at the next tick. */
  void later(Runnable news) {
    queue(news, MAX_QUEUED);
  }

  /** Returns whether all queued news has been told. */
  boolean isIdle() {
    return untold.get() == 0;
  }

  private void queue(Runnable news, int room) {
    if (untold.get() < room) {
      untold.incrementAndGet();
      queued.add(news);
      ticker.wake();
    }
  }

  private void tellQueued() {
    for (Runnable news = queued.poll(); news != null; news = queued.poll()) {
      news.run();
      untold.decrementAndGet();
    }
    telling.set(false);
  }

  private static <T> void tell(List<T> receivers, Consumer<T> news) {
    for (T receiver : receivers) {
      try {
        news.accept(receiver);
      } catch (Throwable failure) {
        LOG.log(System.Logger.Level.ERROR, "A listener failed", failure);
      }
    }
  }
}
