package dev.idempotent.spring.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.JointWrite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.GenericMessageListener;
import org.springframework.kafka.support.Acknowledgment;

/**
 * One poll on its way to a guarded batch listener. It turns the method's indexes into the
 * container's.
 */
final class KafkaBatch implements BrokerBatch {

  /**
   * A batch waits this long on the thread. Then it is fetched again, so that the consumer stays in
   * its group.
   */
  private static final Duration BETWEEN_POLLS = Duration.ofSeconds(1);

  private final String group;
  private final Iterable<?> polled;
  private final @Nullable Acknowledgment manual;
  private List<?> records = List.of();
  private int acknowledgedUpTo = -1;

  // Another thread may acknowledge.
  private volatile List<Part> parts = List.of();
  private volatile List<Integer> given = List.of();
  private volatile int end;

  private KafkaBatch(String group, Iterable<?> polled, @Nullable Acknowledgment manual) {
    this.group = group;
    this.polled = polled;
    this.manual = manual;
  }

  static boolean isOne(MethodInvocation call) {
    return GenericMessageListener.class.isAssignableFrom(call.getMethod().getDeclaringClass())
        && call.getArguments().length > 0
        && call.getArguments()[0] instanceof Iterable;
  }

  static void deliver(
      MethodInvocation call, @Nullable String group, boolean transacted, BooleanSupplier running)
      throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    Acknowledgment manual =
        arguments.length > 1 && arguments[1] instanceof Acknowledgment given ? given : null;
    KafkaBatch batch =
        new KafkaBatch(
            Objects.toString(group, ""), (Iterable<?>) requireNonNull(arguments[0]), manual);
    if (manual != null) {
      arguments[1] = batch.new Translated(manual);
      if (arguments.length > 2 && arguments[2] != null) {
        arguments[2] =
            KafkaAcks.watchCommits(
                arguments[2],
                values -> {
                  batch.committed(values);
                  return true;
                });
      }
    }
    // With asyncAcks nothing more is fetched until these records are acknowledged.
    boolean refetches = manual == null || !manual.isOutOfOrderCommit();
    long pollAt = System.nanoTime() + BETWEEN_POLLS.toNanos();
    Delivery delivery =
        new Delivery(
            group,
            null,
            () -> running.getAsBoolean() && (!refetches || System.nanoTime() - pollAt < 0));
    delivery.direct = true;
    delivery.transacted = transacted;
    delivery.batch = batch;
    delivery.run(call::proceed);
    if (refetches) {
      refetchIfPostponed(delivery);
    }
  }

  static void refetchIfPostponed(Delivery delivery) {
    try {
      delivery.failIfPostponed();
    } catch (RuntimeException postponed) {
      // With an index the handler seeks back. Without, it would call the listener again itself.
      throw new BatchListenerFailedException("The batch has to wait", postponed, 0);
    }
  }

  /**
   * A handler that retries a whole batch calls the listener itself, and would count a postponement
   * as an attempt. Returns one that breaks off its retries then, and handles the postponement as it
   * does a first one.
   */
  static CommonErrorHandler sparingRetries(CommonErrorHandler handler) {
    ProxyFactory proxy = new ProxyFactory(handler);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              @Nullable Object[] arguments = call.getArguments();
              if (arguments.length > 0
                  && arguments[arguments.length - 1] instanceof Runnable listener) {
                arguments[arguments.length - 1] = (Runnable) () -> retry(listener);
              }
              try {
                return call.proceed();
              } catch (BreakOff postponed) {
                arguments[0] = postponed.getCause();
                return AopUtils.invokeJoinpointUsingReflection(
                    handler, call.getMethod(), arguments);
              }
            });
    return (CommonErrorHandler) proxy.getProxy();
  }

  private static void retry(Runnable listener) {
    try {
      listener.run();
    } catch (RuntimeException failure) {
      if (Delivery.isPostponement(failure)) {
        throw new BreakOff(failure);
      }
      throw failure;
    }
  }

  @Override
  public List<Part> parts(List<?> elements) {
    // Read only now, since a filter removes records from the container's list.
    records =
        elements.get(0) instanceof ConsumerRecord
            ? elements
            : StreamSupport.stream(polled.spliterator(), false).toList();
    if (records.size() != elements.size()) {
      records = List.of();
    }
    parts =
        IntStream.range(0, elements.size())
            .mapToObj(
                position ->
                    new Part(
                        group,
                        name ->
                            records.isEmpty()
                                ? null
                                : KafkaContainers.header(record(position), name),
                        manual == null ? null : new CompletableFuture<>()))
            .toList();
    return parts;
  }

  private ConsumerRecord<?, ?> record(int position) {
    return (ConsumerRecord<?, ?>) records.get(position);
  }

  @Override
  @SuppressWarnings({
    "unchecked",
    "deprecation",
    "removal"
  }) // The clients of Boot 3.5 have only this constructor.
  public Object argumentOf(Object whole, List<?> elements) {
    if (!(whole instanceof ConsumerRecords)) {
      return elements;
    }
    Map<TopicPartition, List<ConsumerRecord<Object, Object>>> byPartition = new LinkedHashMap<>();
    for (ConsumerRecord<Object, Object> record : (List<ConsumerRecord<Object, Object>>) elements) {
      byPartition.computeIfAbsent(partitionOf(record), first -> new ArrayList<>()).add(record);
    }
    return new ConsumerRecords<>(byPartition);
  }

  private static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
    return new TopicPartition(record.topic(), record.partition());
  }

  @Override
  public void giving(List<Integer> positions, int end) {
    this.given = positions;
    this.end = end;
  }

  @Override
  public boolean failsByRecord() {
    return true;
  }

  @Override
  public int failedAt(Throwable failure) {
    BatchListenerFailedException named = namedIn(failure);
    if (named == null) {
      return -1;
    }
    ConsumerRecord<?, ?> record = named.getRecord();
    if (record == null) {
      return positionOf(named.getIndex());
    }
    return IntStream.range(0, records.size())
        .filter(
            i ->
                record(i).offset() == record.offset()
                    && partitionOf(record(i)).equals(partitionOf(record)))
        .findFirst()
        .orElse(-1);
  }

  private int positionOf(int index) {
    return index >= 0 && index < given.size() ? given.get(index) : -1;
  }

  @Override
  public Throwable failureAt(int position, Throwable failure) {
    BatchListenerFailedException named = namedIn(failure);
    if (named == null) {
      return position < 0 ? failure : naming(position, "The record cannot be guarded", failure);
    }
    if (named.getRecord() != null && (position >= 0 || failedAt(named) < 0)) {
      return failure;
    }
    Throwable translated = naming(position, "The listener has failed", named.getCause());
    translated.addSuppressed(failure);
    return translated;
  }

  /** A record is safer than an index, which is wrong behind a filter. */
  private Throwable naming(int position, String message, @Nullable Throwable cause) {
    return position < 0 || records.isEmpty()
        ? new BatchListenerFailedException(message, cause, position)
        : new BatchListenerFailedException(message, cause, record(position));
  }

  private static @Nullable BatchListenerFailedException namedIn(Throwable failure) {
    return Causes.ofType(failure, BatchListenerFailedException.class).findFirst().orElse(null);
  }

  @Override
  public void allSkipped() {
    if (manual != null) {
      manual.acknowledge();
    }
  }

  /** A commit through the consumer covers the offsets that it names, or else the whole poll. */
  private void committed(@Nullable Object @Nullable [] values) {
    if (values != null && values.length > 0 && values[0] instanceof Map<?, ?> offsets) {
      answer(
          true,
          position ->
              !records.isEmpty()
                  && offsets.get(partitionOf(record(position))) instanceof OffsetAndMetadata next
                  && record(position).offset() < next.offset());
    } else {
      answer(true, position -> true);
    }
  }

  private void answer(boolean acknowledged, IntPredicate covered) {
    JointWrite.of(
        () -> {
          given.stream()
              .filter(covered::test)
              .forEach(
                  position ->
                      requireNonNull(parts.get(position).acknowledged()).complete(acknowledged));
          return acknowledged;
        });
  }

  /** What the method gets, whose indexes count only the records that it was given. */
  private final class Translated implements Acknowledgment {

    private final Acknowledgment real;

    Translated(Acknowledgment real) {
      this.real = real;
    }

    @Override
    public void acknowledge() {
      // If the batch was cut short, the error handler commits up to the failed record.
      if (end == parts.size()) {
        real.acknowledge();
      }
      answer(true, position -> true);
    }

    @Override
    public void acknowledge(int index) {
      int position = checked(index);
      // The duplicates that follow it go with it.
      int last = (index + 1 < given.size() ? given.get(index + 1) : end) - 1;
      if (last > acknowledgedUpTo) {
        real.acknowledge(last);
        acknowledgedUpTo = last;
      }
      answer(true, each -> each <= position);
    }

    @Override
    public void nack(int index, Duration sleep) {
      int position = checked(index);
      real.nack(position, sleep);
      answer(true, each -> each < position);
      answer(false, each -> each >= position);
    }

    @Override
    public void nack(Duration sleep) {
      real.nack(sleep);
    }

    @Override
    public boolean isOutOfOrderCommit() {
      return real.isOutOfOrderCommit();
    }

    private int checked(int index) {
      return given.get(Objects.checkIndex(index, given.size()));
    }
  }

  /** An {@code Error}, because Spring's retry loop catches every {@code Exception}. */
  private static final class BreakOff extends Error {
    private static final long serialVersionUID = 1L;

    BreakOff(RuntimeException postponed) {
      super(postponed);
    }
  }
}
