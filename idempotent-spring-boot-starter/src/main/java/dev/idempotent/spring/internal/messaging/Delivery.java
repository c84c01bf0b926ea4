package dev.idempotent.spring.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * One message on its way from a broker's adapter to the guarded methods that handle it, which share
 * it through the thread. The adapter says what the broker offers, and calls {@link #run}. {@link
 * ListenerFront} says what became of the message, and the adapter tells the broker.
 */
final class Delivery {

  private static final ThreadLocal<@Nullable Delivery> CURRENT = new ThreadLocal<>();
  private static final long FIRST_PAUSE_MILLIS = 20;
  static final long LONGEST_PAUSE_MILLIS = 1000;

  /** The consumer group or queue, or empty. */
  final String subscriber;

  /** Null for a batch, or an unknown source. A method's own arguments may have them then. */
  final @Nullable Function<String, @Nullable String> headers;

  /**
   * Whether the container calls the guarded method itself, so that a mere return acknowledges
   * nothing.
   */
  boolean direct;

  /** Whether the adapter can have a direct message fetched again, and so need not hold it. */
  boolean refetches;

  /** Whether the adapter will end a {@link BrokerTransaction} after the listener. */
  boolean transacted;

  /** In manual mode, this ends when the application acknowledges (true) or rejects (false). */
  @Nullable CompletableFuture<Boolean> acknowledged;

  /** The open messages of its channel or partition, where a later answer may cover this one. */
  @Nullable Unanswered neighbours;

  /** If it was skipped for one of its {@link #neighbours}: whether that one's key gets done. */
  @Nullable CompletableFuture<Boolean> original;

  /** Whether the broker would send it again at once if it failed, and has done so before. */
  boolean spins;

  /** The broker's side, if this is a batch whose listener may be guarded. */
  @Nullable BrokerBatch batch;

  private final BooleanSupplier mayWait;
  private final Map<String, byte[]> receipts = new HashMap<>();
  private volatile @Nullable IdempotencyException postponed;
  private boolean entered;
  private boolean duplicate;

  /**
   * {@code mayWait} is asked around each pause, and may renew the consumer's hold on the message.
   */
  Delivery(
      @Nullable String subscriber,
      @Nullable Function<String, @Nullable String> headers,
      BooleanSupplier mayWait) {
    this.subscriber = Objects.toString(subscriber, "");
    this.headers = headers;
    this.mayWait = mayWait;
  }

  static @Nullable Delivery current() {
    return CURRENT.get();
  }

  /**
   * Hands the message to the listener. Whatever that throws about a postponed message is dropped.
   */
  <E extends Throwable> void run(Listener<E> listener) throws E {
    Delivery outer = CURRENT.get();
    CURRENT.set(this);
    try {
      listener.run();
    } catch (RuntimeException failure) {
      if (postponed == null) {
        throw failure;
      }
    } finally {
      CURRENT.set(outer);
    }
  }

  /**
   * Pauses before another attempt, for longer each time. Returns false if the message must go back.
   */
  boolean await(int attempt) {
    long millis = Math.min(FIRST_PAUSE_MILLIS << Math.min(attempt, 10), LONGEST_PAUSE_MILLIS);
    return mayWait.getAsBoolean() && pause(millis) && mayWait.getAsBoolean();
  }

  /** Keeps a message that the broker sends again at once from spinning. */
  static void pace() {
    pause(LONGEST_PAUSE_MILLIS);
  }

  /** Pauses once for a redelivered message, after a refusal that will be the same each time. */
  void paceIfSpinning() {
    if (spins) {
      spins = false;
      pace();
    }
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
    return filter(
        target,
        (method, values) -> {
          observer.accept(method, values);
          return true;
        });
  }

  /** Returns a stand-in that drops the calls which do not pass. Those must return nothing. */
  static Object filter(Object target, BiPredicate<Method, @Nullable Object[]> passes) {
    return Proxy.newProxyInstance(
        target.getClass().getClassLoader(),
        ClassUtils.getAllInterfaces(target),
        (proxy, method, arguments) -> {
          // Spring finds a transaction's channel with equals, so the stand-in must equal its
          // target.
          if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0] || target.equals(arguments[0]);
          }
          return passes.test(method, arguments)
              ? AopUtils.invokeJoinpointUsingReflection(target, method, arguments)
              : null;
        });
  }

  /** Reads headers from a map, whatever the case of their names. */
  static Function<String, @Nullable String> headersIn(Map<?, ?> all) {
    return name ->
        all.entrySet().stream()
            .filter(header -> name.equalsIgnoreCase(String.valueOf(header.getKey())))
            .map(Map.Entry::getValue)
            .filter(Objects::nonNull)
            .map(
                value ->
                    value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString())
            .findFirst()
            .orElse(null);
  }

  /** Returns whether a guarded method is running for this message. */
  boolean isEntered() {
    return entered;
  }

  void setEntered(boolean value) {
    entered = value;
  }

  /** Returns whether the listener runs in a broker's transaction, or in one of Spring's. */
  boolean isInTransaction() {
    return transacted || ThreadTransaction.CURRENT.isActive();
  }

  /** Returns the keys whose work has ended and that wait for the broker, each with its receipt. */
  Map<String, byte[]> receipts() {
    return transacted ? BrokerTransaction.current().receipts : receipts;
  }

  void postpone(IdempotencyException reason) {
    postponed = reason;
    // An asynchronous listener hands this very exception to its container.
    reason.addSuppressed(new Postponed(reason));
  }

  /** Returns whether the message must come again. */
  boolean isPostponed() {
    return postponed != null;
  }

  /** Throws if the message must come again. */
  void failIfPostponed() {
    if (postponed != null) {
      throw new Postponed(postponed);
    }
  }

  /**
   * Returns the application's handler of failures, but with {@code ours} taking calls about a
   * postponed message.
   */
  @SuppressWarnings("unchecked") // The proxy has all the handler's interfaces.
  static <T> T diverting(T own, Object ours) {
    ProxyFactory proxy = new ProxyFactory(own);
    proxy.addAdvice(
        (MethodInterceptor)
            call ->
                Stream.of(call.getArguments())
                        .anyMatch(
                            each -> each instanceof Throwable failure && isPostponement(failure))
                    ? AopUtils.invokeJoinpointUsingReflection(
                        ours, call.getMethod(), call.getArguments())
                    : call.proceed());
    return (T) proxy.getProxy();
  }

  static boolean isPostponement(Throwable failure) {
    return Causes.of(failure)
        .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
        .anyMatch(Postponed.class::isInstance);
  }

  void markDuplicate() {
    duplicate = true;
  }

  boolean isNacked() {
    return acknowledged != null && !acknowledged.getNow(true);
  }

  /** Returns whether the application has answered the broker itself. */
  boolean isAnswered() {
    return acknowledged != null && acknowledged.isDone();
  }

  /** Returns whether, in manual mode, the skipped method's acknowledgement is left to us. */
  boolean needsAck() {
    return duplicate && acknowledged != null && !acknowledged.isDone();
  }

  @FunctionalInterface
  interface Listener<E extends Throwable> {
    void run() throws E;
  }

  private static final class Postponed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Postponed(IdempotencyException reason) {
      // No cause: among causes, Spring looks for types that it never retries.
      super("The message will be delivered again: " + reason.getCode());
    }
  }
}
