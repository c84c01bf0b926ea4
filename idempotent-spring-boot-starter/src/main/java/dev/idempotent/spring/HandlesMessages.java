package dev.idempotent.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says that an {@code @Idempotent} method handles messages, although it is no listener that the
 * starter knows: a service that an unguarded listener calls, or the consumer of another source.
 *
 * <p>The method gets a listener's defaults, so a finished duplicate is skipped. While its key is
 * held or the store is down, a call waits on its thread, without limit, and throws only if the
 * listener or the application stops, or after one lease in a transaction that holds other keys. Do
 * not call such a method from a request.
 *
 * <p>Let that exception pass: on Kafka and RabbitMQ, no error handler can then acknowledge or
 * reject the message. The limit of one lease keeps two transactions from waiting for each other's
 * keys. The method must be a blocking one. Without this annotation, its caller gets each refusal as
 * an exception.
 *
 * <p>On the thread of a known listener, the keys belong to its group or queue, and complete with
 * the broker's transaction. If that listener takes one message at a time, {@code header('name')}
 * reads that message, and the key of a method that takes a {@code Message} or the means to
 * acknowledge completes with the acknowledgement. Otherwise headers come from a {@code Message},
 * {@code MessageHeaders} or {@code @Headers} parameter. Elsewhere, as after a Kotlin suspension or
 * in an asynchronous Kafka listener with retry topics, the key completes on return or with the
 * caller's database transaction. All such callers share their keys unless {@code value} is set.
 *
 * <p>The rest of this page holds for all guarded listeners, with or without this annotation.
 *
 * <h2>Keys</h2>
 *
 * <ul>
 *   <li>{@code header('name')} reads a header, property or attribute in any case, and a {@code
 *       KeyScope} sees the same. On JMS it also reads {@code JMSMessageID} and {@code
 *       JMSCorrelationID}. The AMQP message id is no header: take a parameter with
 *       {@code @Header(AmqpHeaders.MESSAGE_ID)}.
 *   <li>A key that reads {@code MessageHeaders.ID}, or the delivery tag as a {@code @Header}, is
 *       refused. One that reads the tag in another way gets a warning and runs unguarded, since
 *       tags start again on each channel. A whole message, all its headers, a receipt handle, or an
 *       offset without its partition gets a warning.
 *   <li>The retry topics of {@code @RetryableTopic} share the main listener's keys. A JMS topic's
 *       keys belong to {@code destination/subscription}, and those of Cloud Stream's other binders
 *       to {@code destination.group}. {@code Idempotency.forget("ship@warehouse:1042")} frees a
 *       key.
 *   <li>Without Kafka's or RabbitMQ's annotations, the ttl is the longer of {@code
 *       idempotent.listener.ttl} and {@code idempotent.ttl}.
 *   <li>Called directly, as from a test, a listener method has keys without a group or queue, and
 *       throws where a message would wait.
 * </ul>
 *
 * <p>With {@code onDuplicate = REJECT}, a duplicate fails. With {@code REPLAY}, its headers may
 * differ, but another payload fails with {@code key_reused}, and a reply that was not stored with
 * {@code result_unavailable}. In RabbitMQ's manual mode, a refused message is rejected as in
 * automatic mode.
 *
 * <h2>Waiting</h2>
 *
 * <p>A container would use up a message's attempts, or requeue it in a hot loop. So the consumer's
 * thread keeps the message, and tries again after 20 ms, doubling up to 1 s. A
 * {@code @KafkaListener} instead seeks back and fetches the record again after 250 ms, or a batch
 * after 1 s. It thus goes on polling, but its other partitions slow down, and a transactional
 * container logs each attempt as a rollback. On SQS, a stop, a crash and a time-out behind a
 * waiting FIFO message each count toward {@code maxReceiveCount}.
 *
 * <p>A message also waits when a guard that the method calls throws {@code request_in_progress} or
 * {@code store_unavailable}. The method then runs again from its start. The container's transaction
 * is rolled back first, which counts as a delivery on RabbitMQ and JMS. An inner method with this
 * annotation waits by itself, and costs none.
 *
 * <h2>Acknowledgements and transactions</h2>
 *
 * <ul>
 *   <li>An acknowledgement after the lease still completes the key. One acknowledgement completes
 *       the keys of all messages that it covers: on RabbitMQ with {@code multiple}, and on Kafka
 *       the partition's earlier records, except with {@code asyncAcks}.
 *   <li>A copy that arrives on the same channel or partition before the acknowledgement is skipped,
 *       and acknowledged after the first. If the first one's key is released instead, RabbitMQ
 *       delivers the copy again. Batch listeners wait.
 *   <li>On Kafka, a skipped record behind one that is never acknowledged is committed only with the
 *       listener's next acknowledgement on that partition.
 *   <li>At most 10,000 unacknowledged records of a Kafka partition are followed. Beyond that, the
 *       oldest one's key is released after its lease.
 *   <li>A durable row commits with the method's transaction, acknowledged or not, so such a method
 *       must throw when it fails.
 *   <li>With JMS's {@code acknowledgeAfterListener = false} the acknowledgement is not seen, and
 *       the key completes on return.
 *   <li>A broker commit whose reply is lost counts as failed. If it did succeed, a later copy of
 *       the message runs again.
 * </ul>
 *
 * <h2>Batches</h2>
 *
 * <ul>
 *   <li>The keys are those of a listener for single messages with the same name, so one can become
 *       the other. Of records with one key, the first stands for all. The method is not called if
 *       none is new. In {@code condition} too, and for a {@code @Header} list, the name stands for
 *       one element.
 *   <li>If the method throws, the records that it had acknowledged stay done. After a {@code
 *       BatchListenerFailedException}, those before the one named are done. If the method's
 *       transaction was rolled back, the container would still commit them, so the method is first
 *       called again with just them. In a transactional container the whole batch fails.
 *   <li>An index, in that exception or in {@code acknowledge} and {@code nack}, counts the records
 *       that the method got. A nack releases the keys from there on, and takes their durable rows
 *       back. In manual mode on RabbitMQ or SQS, duplicates are acknowledged for the method.
 *   <li>The fragments of a RabbitMQ producer's batch share their headers, so take their key from
 *       the payload. Behind a Kafka filter that returns another list from {@code filterBatch},
 *       reading a header needs a method that takes {@code ConsumerRecord}s.
 * </ul>
 *
 * <h2>Refused at start-up</h2>
 *
 * <p>A listener without a key, or with a primitive reply. A batch that is a {@code Set}, an array
 * or one {@code Message}, has {@code @Headers}, suspends, or whose key reads the whole list or
 * nothing of a record. A Kafka share consumer, or a RabbitMQ stream or AMQP 1.0 container: use the
 * {@code Idempotency} bean there. A JMS, SQS, RocketMQ or Cloud Stream listener with such a fault
 * only gets a warning and is guarded as a plain method, so each refusal fails its message.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface HandlesMessages {

  /**
   * The consumer group or queue, which gets keys of its own; may hold placeholders. Empty: that of
   * the message that the thread is handling, if the starter knows its source.
   */
  String value() default "";
}
