package dev.idempotent.spring.internal.messaging;

import dev.idempotent.IdempotencyException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.BatchMethod;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import dev.idempotent.spring.internal.policy.Payloads;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.messaging.Message;
import org.springframework.util.ClassUtils;

/**
 * Applies {@code @Idempotent} to a method that handles a message, whatever the broker. What cannot
 * be decided yet waits on the consumer's thread, where no error handler sees it.
 */
final class ListenerFront implements Front.Step {

  private static final boolean MESSAGING_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.messaging.Message", ListenerFront.class.getClassLoader());

  private final Map<AnnotatedMethod, Handler> handlers = new ConcurrentHashMap<>();
  private final Driver driver;
  private final Calls calls;
  private final BatchListeners batches;
  private final ConfigurableApplicationContext context;
  private final Shutdown shutdown;

  ListenerFront(
      Driver driver,
      Calls calls,
      BatchListeners batches,
      Shutdown shutdown,
      ConfigurableApplicationContext context) {
    this.driver = driver;
    this.calls = calls;
    this.batches = batches;
    this.context = context;
    this.shutdown = shutdown;
  }

  @Override
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Handler handler = handlers.computeIfAbsent(invocation.policy().method(), Handler::new);
    Delivery delivery = Delivery.current();
    BatchMethod batch = batches.find(invocation.policy().method());
    // A method that gets one message of a batch is not its listener.
    boolean first =
        delivery != null && !delivery.isEntered() && (delivery.batch == null || batch != null);
    if (batch != null
        && !(delivery != null && first && delivery.direct && delivery.batch == null)) {
      deliverBatch(
          invocation,
          handler,
          batch,
          delivery != null && first && delivery.batch != null
              ? delivery
              : new Delivery("", null, () -> false));
      return null;
    }
    boolean direct = delivery != null && first && delivery.direct && handler.kind.kafkaOrRabbit();
    if (!direct && !handler.kind.isMarked() && !(first && handler.kind.otherBroker())) {
      return driver.invoke(invocation);
    }
    if (delivery == null) {
      handler.warnOfSharedKeys();
      delivery = new Delivery("", null, shutdown::mayWait);
    }
    boolean entered = delivery.isEntered();
    delivery.setEntered(true);
    try {
      return deliver(
          invocation, handler, delivery, direct, direct || (first && handler.canAcknowledge));
    } catch (IdempotencyException refusal) {
      if (direct) {
        // A suspend function's failure never passes through the broker's adapter.
        delivery.paceIfSpinning();
      }
      throw refusal;
    } finally {
      delivery.setEntered(entered);
    }
  }

  private void deliverBatch(
      GuardedInvocation invocation, Handler handler, BatchMethod batch, Delivery delivery)
      throws Throwable {
    delivery.setEntered(true);
    try {
      new BatchRun(
              driver,
              calls,
              invocation,
              batch,
              delivery,
              handler.subscriber,
              handler::warnOfTwoCommits)
          .run();
    } finally {
      delivery.setEntered(false);
    }
  }

  /** With {@code answers}, the acknowledgement is this method's job, and not its caller's. */
  private @Nullable Object deliver(
      GuardedInvocation invocation,
      Handler handler,
      Delivery delivery,
      boolean direct,
      boolean answers)
      throws Throwable {
    // A method that hands its message back has failed, although it returns.
    Reply reply = answers ? delivery::isNacked : Reply.NONE;
    String subscriber = handler.subscriber.isEmpty() ? delivery.subscriber : handler.subscriber;
    Function<String, @Nullable String> headers =
        delivery.headers != null ? delivery.headers : handler.headersIn(invocation.arguments());
    Call found = calls.of(invocation, Origin.THREAD.withHeaders(headers), subscriber, reply);
    Call call =
        found == null || subscriber.isEmpty() || (direct && handler.subscriber.isEmpty())
            ? found
            : withPlainName(found, invocation);
    long since = System.nanoTime();
    for (int attempt = 0; ; attempt++) {
      AtomicBoolean started = new AtomicBoolean();
      GuardedInvocation work = invocation.later().checking(() -> started.set(true));
      try {
        return call == null
            ? work.proceed(null)
            : run(call, work, reply, handler, delivery, answers);
      } catch (IdempotencyException refusal) {
        if (refusal.getRetryAfter() == null || (started.get() && delivery.isAnswered())) {
          throw refusal;
        }
        if (!(direct && delivery.refetches) && !delivery.isPostponed()) {
          // If a guard inside the method has refused, the work so far must be rolled back first.
          if (started.get() && delivery.isInTransaction()) {
            Delivery.pace();
          } else if (!mayBeDeadlocked(refusal, call, delivery, since) && delivery.await(attempt)) {
            continue;
          }
        }
        delivery.postpone(refusal);
        if (direct) {
          // Thrown, it would reach error handlers, which may drop or dead-letter the message.
          return invocation.noAnswer();
        }
        throw refusal;
      }
    }
  }

  /**
   * A transaction keeps its keys until it ends, so two of them can wait for each other. By the end
   * of a lease, a dead holder's key would have been free.
   */
  private static boolean mayBeDeadlocked(
      IdempotencyException refusal, @Nullable Call call, Delivery delivery, long since) {
    return call != null
        && refusal.getCode().equals("request_in_progress")
        && (ThreadTransaction.CURRENT.holdsKeys() || !delivery.receipts().isEmpty())
        && System.nanoTime() - since > Objects.requireNonNull(call.operation().lease()).toNanos();
  }

  /**
   * The first release guarded such a method without a subscriber, and without the message's
   * headers.
   */
  private Call withPlainName(Call call, GuardedInvocation invocation) {
    try {
      Call plain = calls.of(invocation, Origin.THREAD, "", Reply.NONE);
      return plain == null ? call : call.formerly(plain);
    } catch (RuntimeException refusedThen) {
      // The first release could not make a key for this call either, so it stored none.
      return call;
    }
  }

  private @Nullable Object run(
      Call call,
      GuardedInvocation work,
      Reply reply,
      Handler handler,
      Delivery delivery,
      boolean answers)
      throws Throwable {
    Settlement settlement =
        new Settlement(
            call,
            delivery,
            answers ? delivery.acknowledged : null,
            handler::warnOfTwoCommits,
            driver);
    Answer answer =
        driver.run(
            call.in(settlement),
            reply,
            running -> {
              Object result = work.proceed(running);
              settlement.returned(result, running.sawCommit());
              return result;
            });
    // This outcome under SKIP is the method's own DuplicateRequestException.
    boolean ownDuplicate =
        answer.outcome() == Outcome.DUPLICATE_REQUEST
            && call.operation().onDuplicate() == OnDuplicate.SKIP;
    Object result = null;
    if (ownDuplicate) {
      answer.report();
    } else {
      result = answer.get();
    }
    if (answers
        && (ownDuplicate
            || answer.outcome() == Outcome.SKIPPED
            || answer.outcome() == Outcome.REPLAYED)) {
      delivery.markDuplicate();
    }
    return result;
  }

  /** What is read once of each method. */
  private final class Handler {
    final ListenerMethod kind;
    final String subscriber;
    final boolean canAcknowledge;
    private final AnnotatedMethod method;
    private final int allHeadersAt;
    private final AtomicBoolean warned = new AtomicBoolean();
    private final AtomicBoolean warnedOfSharing = new AtomicBoolean();

    Handler(AnnotatedMethod method) {
      this.method = method;
      this.kind = ListenerMethod.of(method);
      this.subscriber =
          context
              .getEnvironment()
              .resolveRequiredPlaceholders(Objects.toString(kind.subscriber(), ""));
      this.canAcknowledge = Payloads.canAcknowledge(method);
      this.allHeadersAt = Payloads.allHeadersAt(method);
    }

    /** For one message of a batch, or a source without an adapter. */
    Function<String, @Nullable String> headersIn(@Nullable Object[] arguments) {
      for (int i = 0; i < arguments.length; i++) {
        if (MESSAGING_PRESENT && arguments[i] instanceof Message<?> message) {
          return Delivery.headersIn(message.getHeaders());
        }
        if (i == allHeadersAt && arguments[i] instanceof Map<?, ?> headers) {
          return Delivery.headersIn(headers);
        }
      }
      return name -> null;
    }

    void warnOfSharedKeys() {
      if (subscriber.isEmpty() && !warnedOfSharing.getAndSet(true)) {
        LogFactory.getLog(ListenerFront.class)
            .warn(
                method
                    + " was called where no listener's message is known, as on another thread or after a suspension. All such callers share its keys, so one group or queue skips what another has handled. Name the subscriber in @HandlesMessages, with a method for each.");
      }
    }

    void warnOfTwoCommits() {
      if (method.returnType().toClass() == void.class && !warned.getAndSet(true)) {
        LogFactory.getLog(ListenerFront.class)
            .warn(
                method
                    + " commits to a database inside a broker's transaction, and its key follows the database. If it also sends messages, a crash between the two commits loses them: return them with onDuplicate = REPLAY, or write them to an outbox table.");
      }
    }
  }
}
