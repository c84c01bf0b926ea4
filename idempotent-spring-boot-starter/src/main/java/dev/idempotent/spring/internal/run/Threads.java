package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Tells what kind of thread this is. */
final class Threads {

  private static final List<Class<?>> EVENT_LOOPS =
      Stream.of(
              "reactor.core.scheduler.NonBlocking",
              "io.netty.util.concurrent.FastThreadLocalThread")
          .filter(Libraries::has)
          .<Class<?>>map(name -> ClassUtils.resolveClassName(name, Threads.class.getClassLoader()))
          .toList();

  private Threads() {}

  /** Returns whether a method would lose its request or its transaction by leaving this thread. */
  static boolean holdsCallersState() {
    return servesRequest() || ThreadTransaction.CURRENT.isActive();
  }

  static boolean servesRequest() {
    return Libraries.SERVLET && ServletRequests.exists();
  }

  /** On Lettuce's own event loop, waiting for Redis would even keep the reply from coming. */
  static boolean isEventLoop() {
    return EVENT_LOOPS.stream().anyMatch(type -> type.isInstance(Thread.currentThread()));
  }
}
