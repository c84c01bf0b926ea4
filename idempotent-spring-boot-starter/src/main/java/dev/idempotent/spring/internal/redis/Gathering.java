package dev.idempotent.spring.internal.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Collects what many threads want sent, so that one thread can send it all together. */
final class Gathering<T> {

  private final Queue<T> queue = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean arranged = new AtomicBoolean();

  /** Returns true if the caller must see to it that {@link #take} is called soon. */
  boolean add(T item) {
    queue.add(item);
    return arranged.compareAndSet(false, true);
  }

  List<T> take() {
    arranged.set(false);
    List<T> all = new ArrayList<>();
    for (T item = queue.poll(); item != null; item = queue.poll()) {
      all.add(item);
    }
    return all;
  }
}
