package dev.idempotent.spring.internal.messaging;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.idempotent.internal.guard.Causes;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.apache.commons.logging.LogFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;

/**
 * The messages on their way to a guarded batch listener. The fragments of a producer's batch share
 * one delivery tag, which is acknowledged for them only if all are duplicates.
 */
final class RabbitBatch implements BrokerBatch {

  private final Channel watched;
  private final boolean manual;
  private final boolean requeues;
  private final Map<Long, CompletableFuture<Boolean>> answers = new LinkedHashMap<>();
  private final Map<Long, Integer> notSkipped = new HashMap<>();
  private final Map<Long, RuntimeException> refused = new HashMap<>();
  private List<MessageProperties> messages;
  private boolean paced;

  /**
   * {@code watched} is the listener's channel, whose acknowledgements end the futures from {@code
   * expect}.
   */
  RabbitBatch(
      List<Message> received,
      Channel watched,
      LongFunction<CompletableFuture<Boolean>> expect,
      boolean manual,
      boolean requeues) {
    this.messages = received.stream().map(Message::getMessageProperties).toList();
    this.watched = watched;
    this.manual = manual;
    this.requeues = requeues;
    messages.forEach(each -> answers.computeIfAbsent(each.getDeliveryTag(), expect::apply));
  }

  List<Long> unanswered() {
    return answers.keySet().stream().filter(tag -> !isAnswered(tag)).toList();
  }

  private boolean isAnswered(long tag) {
    return requireNonNull(answers.get(tag)).isDone();
  }

  @Override
  public List<Part> parts(List<?> elements) {
    if (notSkipped.isEmpty()) {
      match(elements.size());
    }
    return messages.stream()
        .map(
            each ->
                new Part(
                    Objects.toString(each.getConsumerQueue(), ""),
                    Delivery.headersIn(each.getHeaders()),
                    manual ? answers.get(each.getDeliveryTag()) : null))
        .toList();
  }

  private void match(int elements) {
    if (messages.size() != elements) {
      // Spring rejects and leaves out what it cannot convert.
      messages = messages.stream().filter(each -> !isAnswered(each.getDeliveryTag())).toList();
    }
    if (messages.size() == 1) {
      messages = Collections.nCopies(elements, messages.get(0));
    }
    if (messages.size() != elements) {
      throw new IllegalStateException(
          "The listener's "
              + elements
              + " elements cannot be matched to its "
              + messages.size()
              + " messages; have it take a List of org.springframework.amqp.core.Message");
    }
    messages.forEach(each -> notSkipped.merge(each.getDeliveryTag(), 1, Integer::sum));
  }

  @Override
  public void acknowledge(int position) throws IOException {
    long tag = messages.get(position).getDeliveryTag();
    if (manual && notSkipped.merge(tag, -1, Integer::sum) == 0 && !isAnswered(tag)) {
      watched.basicAck(tag, false);
    }
  }

  @Override
  public boolean setAside(int position, RuntimeException reason) throws IOException {
    MessageProperties message = messages.get(position);
    long tag = message.getDeliveryTag();
    if (Boolean.TRUE.equals(message.isRedelivered()) && manual && !paced) {
      // It fails the same way each time, and by default it comes straight back.
      paced = true;
      Delivery.pace();
    }
    // In a transaction, the batch's failure undoes the work of the others.
    if (!manual && !requireNonNull(Delivery.current()).isInTransaction()) {
      refused.put(tag, reason);
    }
    if (!manual
        || isAnswered(tag)
        || messages.stream().filter(each -> each.getDeliveryTag() == tag).count() > 1) {
      return false;
    }
    reject(tag, requeues, reason);
    return true;
  }

  /**
   * In automatic mode, spares the finished messages if the batch has failed just for refused ones.
   * The container will give all that are left one answer, by the last tag, which must be open then.
   * Returns whether that answer is to be an acknowledgement.
   */
  boolean spareFinished(Throwable failure, boolean requeue) throws IOException {
    if (Causes.of(failure).noneMatch(refused::containsValue)) {
      return false;
    }
    boolean lastFinished = !refused.containsKey(Collections.max(answers.keySet()));
    for (long tag : unanswered()) {
      if (lastFinished && refused.containsKey(tag)) {
        reject(tag, requeue, failure);
      } else if (!lastFinished && !refused.containsKey(tag)) {
        watched.basicAck(tag, false);
      }
    }
    return lastFinished;
  }

  private void reject(long tag, boolean requeue, Throwable reason) throws IOException {
    String queue = messages.get(0).getConsumerQueue();
    LogFactory.getLog(RabbitBatch.class)
        .error("A message of " + queue + " cannot be guarded, and is rejected.", reason);
    watched.basicReject(tag, requeue);
  }
}
