package dev.idempotent.spring.internal.messaging;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** What the tests' listeners do with a message, and the record of it, all by the message's id. */
class Work implements GuardListener.OfEveryCall {

  static final Runnable FAIL =
      () -> {
        throw new IllegalStateException("out of stock");
      };

  private final Map<String, Queue<Runnable>> scripts = new ConcurrentHashMap<>();
  private final Map<String, List<String>> notes = new ConcurrentHashMap<>();
  private final Map<String, List<Outcome>> outcomes = new ConcurrentHashMap<>();

  /** What a listener has handed to another thread: the acknowledgement of each message. */
  final Map<String, Runnable> acks = new ConcurrentHashMap<>();

  /** Sets what the next runs do; later ones succeed. */
  void script(String id, List<Runnable> runs) {
    scripts.put(id, new ConcurrentLinkedQueue<>(runs));
  }

  void run(String id) {
    Runnable step = scripts.getOrDefault(id, new ConcurrentLinkedQueue<>()).poll();
    if (step != null) {
      step.run();
    }
    note(id, "done");
  }

  void note(String id, String what) {
    notes(id).add(what);
  }

  /** Returns "done" for each success, among what error handlers and the like have noted. */
  List<String> notes(String id) {
    return notes.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>());
  }

  List<Outcome> outcomes(String id) {
    return outcomes.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>());
  }

  long count(String id, Outcome outcome) {
    return outcomes(id).stream().filter(outcome::equals).count();
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    return outcomes(call.key().substring(call.key().lastIndexOf(':') + 1))::add;
  }
}
