package dev.idempotent.spring.internal.messaging;

import dev.idempotent.IdempotencyException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/**
 * One message on its way from a container to a guarded method, which share it through the thread.
 * The method's side says what became of the message; the container's side tells the broker.
 */
final class Delivery {

  private static final ThreadLocal<@Nullable Delivery> CURRENT = new ThreadLocal<>();
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  private final @Nullable String subscriber;
  private final Function<String, @Nullable String> headers;
  private @Nullable IdempotencyException postponed;
  private boolean duplicate;
  private volatile boolean acked;
  private volatile boolean nacked;

  Delivery(@Nullable String subscriber, Function<String, @Nullable String> headers) {
    this.subscriber = subscriber;
    this.headers = headers;
  }

  /**
   * Replaces the thread's delivery and returns the old one. A method takes it away while it runs,
   * so that the listener methods that it calls are plain calls.
   */
  static @Nullable Delivery swap(@Nullable Delivery next) {
    Delivery previous = CURRENT.get();
    if (next == null) {
      CURRENT.remove();
    } else {
      CURRENT.set(next);
    }
    return previous;
  }

  /** Hands the message to the listener, and again after growing pauses while it is postponed. */
  void run(MethodInvocation listener, BooleanSupplier mayWait) throws Throwable {
    Delivery outer = swap(this);
    try {
      long millis = FIRST_PAUSE_MILLIS;
      do {
        postponed = null;
        ((ProxyMethodInvocation) listener).invocableClone().proceed();
        millis = Math.min(millis * 2, LONGEST_PAUSE_MILLIS);
      } while (postponed != null
          && mayWait.getAsBoolean()
          && pause(millis)
          && mayWait.getAsBoolean());
    } finally {
      swap(outer);
    }
  }

  /** Keeps a message that the broker sends again at once from spinning. */
  static void pace() {
    pause(LONGEST_PAUSE_MILLIS);
  }

  private static boolean pause(long millis) {
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Returns a stand-in for the method's means of acknowledging, which reports each call on it. */
  static Object watch(Object target, BiConsumer<Method, @Nullable Object[]> observer) {
    return Proxy.newProxyInstance(
        target.getClass().getClassLoader(),
        ClassUtils.getAllInterfaces(target),
        (proxy, method, arguments) -> {
          observer.accept(method, arguments);
          return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        });
  }

  static @Nullable Delivery current() {
    return CURRENT.get();
  }

  boolean isPostponed() {
    return postponed != null;
  }

  /** Returns the consumer group or queue. */
  @Nullable String subscriber() {
    return subscriber;
  }

  @Nullable String header(String name) {
    return headers.apply(name);
  }

  void postpone(IdempotencyException reason) {
    postponed = reason;
  }

  /** Returns why the message must come again, or null if it need not. */
  @Nullable IdempotencyException postponed() {
    return postponed;
  }

  void markDuplicate() {
    duplicate = true;
  }

  void markAcked() {
    acked = true;
  }

  void markNacked() {
    nacked = true;
  }

  boolean isNacked() {
    return nacked;
  }

  /** Returns whether the method has answered the broker itself. */
  boolean isSettled() {
    return acked || nacked;
  }

  /** Returns whether, in manual mode, the method's acknowledgement is left to us. */
  boolean needsAck() {
    return duplicate && !isSettled();
  }
}
