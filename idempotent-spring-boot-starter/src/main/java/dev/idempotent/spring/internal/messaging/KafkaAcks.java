package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_COMMIT_ASYNC;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_COMMIT_SYNC;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_NACK;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Sees the manual acknowledgements and commits of one container's records. Unless the container
 * commits out of order, each covers its partition's earlier records too.
 */
final class KafkaAcks {

  private final Map<TopicPartition, Unanswered> partitions = new ConcurrentHashMap<>();
  private final Map<Consumer<?, ?>, Object> consumers = new ConcurrentReferenceHashMap<>();
  private final Shutdown shutdown;

  KafkaAcks(Shutdown shutdown) {
    this.shutdown = shutdown;
  }

  /**
   * Hands a record to its listener, whose arguments are the record, {@code manual} and perhaps the
   * consumer.
   */
  void deliver(
      MethodInvocation call, ConsumerRecord<?, ?> record, Acknowledgment manual, Delivery delivery)
      throws Throwable {
    long offset = record.offset();
    boolean inOrder = !manual.isOutOfOrderCommit();
    Unanswered open = inOrder ? before(record) : new Unanswered();
    delivery.acknowledged = open.expect(offset);
    delivery.neighbours = open;
    Acknowledgment watched =
        (Acknowledgment)
            Delivery.filter(
                manual,
                (method, values) -> {
                  if (KAFKA_ACK.is(method)) {
                    if (mustComeAgain(delivery)) {
                      return false;
                    }
                    open.answer(0, offset, true);
                  } else if (KAFKA_NACK.is(method)) {
                    open.answer(offset, offset, false);
                  }
                  return true;
                });
    @Nullable Object[] arguments = call.getArguments();
    arguments[1] = watched;
    if (arguments.length > 2 && arguments[2] instanceof Consumer<?, ?> consumer) {
      arguments[2] =
          consumers.computeIfAbsent(
              consumer, first -> watchCommits(consumer, values -> committing(consumer, values)));
    }
    boolean returned = false;
    try {
      delivery.run(call::proceed);
      returned = !delivery.isPostponed();
    } finally {
      if (!returned) {
        open.forget(offset);
      }
    }
    if (returned && delivery.needsAck()) {
      // Its acknowledgement would commit earlier records, whose work may be unfinished.
      CompletableFuture<Boolean> earlier = open.before(offset);
      if (earlier == null) {
        watched.acknowledge();
      } else {
        open.answerAfter(
            earlier,
            offset,
            acknowledged -> {
              if (acknowledged) {
                watched.acknowledge();
              }
            });
      }
    }
  }

  /** Hands a batch to an unguarded listener. No key waits for its acknowledgement. */
  void deliverBatch(MethodInvocation call, Acknowledgment manual, Delivery delivery)
      throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    arguments[1] =
        Delivery.filter(
            manual, (method, values) -> !(KAFKA_ACK.is(method) && mustComeAgain(delivery)));
    if (arguments.length > 2 && arguments[2] instanceof Consumer<?, ?> consumer) {
      arguments[2] = watchCommits(consumer, values -> !delivery.isPostponed());
    }
    delivery.run(call::proceed);
  }

  /** Spring acknowledges an asynchronous listener's failure, as many error handlers do. */
  private boolean mustComeAgain(Delivery delivery) {
    return delivery.isPostponed()
        || (!delivery.refetches && !delivery.direct && shutdown.hasEndedAWait());
  }

  /**
   * Returns the open records before this one. It starts afresh after a rebalance or a seek back, or
   * the record would be skipped as a duplicate of its earlier delivery.
   */
  private Unanswered before(ConsumerRecord<?, ?> record) {
    Unanswered open =
        partitions.compute(
            new TopicPartition(record.topic(), record.partition()),
            (partition, known) ->
                known == null || known.reaches(record.offset()) ? new Unanswered() : known);
    open.trim();
    return open;
  }

  /** Returns false for a commit that would pass over a postponed record. */
  private boolean committing(Consumer<?, ?> consumer, @Nullable Object[] values) {
    Delivery delivery = Delivery.current();
    if (delivery != null && delivery.isPostponed()) {
      return false;
    }
    if (delivery != null && delivery.acknowledged != null) {
      delivery.acknowledged.complete(true);
    }
    Map<?, ?> named = values.length > 0 && values[0] instanceof Map<?, ?> offsets ? offsets : null;
    for (TopicPartition partition : consumer.assignment()) {
      Unanswered open = partitions.get(partition);
      if (open != null && named == null) {
        open.answer(0, Long.MAX_VALUE, true);
      } else if (open != null
          && named != null
          && named.get(partition) instanceof OffsetAndMetadata next) {
        open.answer(-1, next.offset() - 1, true);
      }
    }
    return true;
  }

  /** Returns a stand-in that makes only the commits whose arguments pass. */
  static Object watchCommits(Object consumer, Predicate<@Nullable Object[]> passes) {
    ProxyFactory proxy = new ProxyFactory(consumer);
    // A listener may take the class, or cast to it.
    proxy.setProxyTargetClass(consumer instanceof KafkaConsumer);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              boolean commits =
                  KAFKA_COMMIT_SYNC.is(call.getMethod()) || KAFKA_COMMIT_ASYNC.is(call.getMethod());
              return !commits || passes.test(call.getArguments()) ? call.proceed() : null;
            });
    return proxy.getProxy();
  }
}
