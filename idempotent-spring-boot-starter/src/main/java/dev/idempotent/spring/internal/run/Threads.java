package dev.idempotent.spring.internal.run;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Tells what kind of thread this is. */
public final class Threads {

  private static final ClassLoader LOADER = Threads.class.getClassLoader();

  private static final boolean SERVLET_PRESENT =
      ClassUtils.isPresent("jakarta.servlet.http.HttpServletRequest", LOADER)
          && ClassUtils.isPresent(
              "org.springframework.web.context.request.RequestContextHolder", LOADER);

  private static final List<Class<?>> EVENT_LOOPS =
      Stream.of(
              "reactor.core.scheduler.NonBlocking",
              "io.netty.util.concurrent.FastThreadLocalThread")
          .filter(name -> ClassUtils.isPresent(name, LOADER))
          .<Class<?>>map(name -> ClassUtils.resolveClassName(name, LOADER))
          .toList();

  private Threads() {}

  /** Returns whether a method would lose its request or its transaction by leaving this thread. */
  public static boolean holdsCallersState() {
    return servesRequest() || TransactionSynchronizationManager.isActualTransactionActive();
  }

  static boolean servesRequest() {
    return SERVLET_PRESENT && CurrentRequest.exists();
  }

  /** On Lettuce's own event loop, waiting for Redis would even keep the reply from coming. */
  static boolean isEventLoop() {
    return EVENT_LOOPS.stream().anyMatch(type -> type.isInstance(Thread.currentThread()));
  }
}
