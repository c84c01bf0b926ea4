package dev.idempotent.internal.guard;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells every listener, and keeps their failures out of the life cycle. */
final class Listeners implements GuardListener {

  private static final System.Logger LOG = System.getLogger(Listeners.class.getName());

  private final List<GuardListener> listeners;

  Listeners(List<GuardListener> listeners) {
    this.listeners = List.copyOf(listeners);
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    List<Consumer<Outcome>> reports = new ArrayList<>(listeners.size());
    tell(listeners, listener -> reports.add(listener.started(call)));
    return outcome -> tell(reports, report -> report.accept(outcome));
  }

  @Override
  public void claimLost(Call call) {
    tell(listeners, listener -> listener.claimLost(call));
  }

  @Override
  public void storeCalled(String command, long nanos, @Nullable Throwable failure) {
    tell(listeners, listener -> listener.storeCalled(command, nanos, failure));
  }

  private static <T> void tell(List<T> receivers, Consumer<T> news) {
    for (T receiver : receivers) {
      try {
        news.accept(receiver);
      } catch (Throwable failure) {
        LOG.log(Level.ERROR, "A listener failed", failure);
      }
    }
  }
}
