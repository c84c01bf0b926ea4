package dev.idempotent.spring.internal.messaging;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.awspring.cloud.sqs.MessageHeaderUtils;
import io.awspring.cloud.sqs.MessagingHeaders;
import io.awspring.cloud.sqs.listener.SqsHeaders;
import io.awspring.cloud.sqs.listener.acknowledgement.AcknowledgementCallback;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;

/**
 * The messages on their way to a guarded batch listener. In manual mode it stands between them and
 * the container's callback, so that "acknowledge all" leaves out those that need a person.
 */
final class SqsBatch<T> implements BrokerBatch, AcknowledgementCallback<T> {

  /** The messages that need a person, and the reason of the last. */
  final List<Message<T>> refused = new ArrayList<>();

  @Nullable RuntimeException refusal;

  private final List<Message<T>> messages;
  private final @Nullable AcknowledgementCallback<T> manual;
  private final Map<String, CompletableFuture<Boolean>> answers = new ConcurrentHashMap<>();
  private final Set<String> skipped = ConcurrentHashMap.newKeySet();

  @SuppressWarnings("unchecked") // The container's callback takes the container's messages.
  SqsBatch(Collection<Message<T>> received) {
    messages = List.copyOf(received);
    manual =
        (AcknowledgementCallback<T>)
            messages.get(0).getHeaders().get(MessagingHeaders.ACKNOWLEDGMENT_CALLBACK_HEADER);
  }

  /** Returns the messages to give to the listener. */
  List<Message<T>> watched() {
    return manual == null
        ? messages
        : messages.stream()
            .map(
                message -> {
                  Map<String, Object> headers = new HashMap<>(message.getHeaders());
                  headers.put(MessagingHeaders.ACKNOWLEDGMENT_CALLBACK_HEADER, this);
                  return SqsContainers.withHeaders(message, headers);
                })
            .toList();
  }

  /** Returns the messages that are still in their queue. */
  List<Message<T>> unacknowledged() {
    return messages.stream().filter(message -> !answerTo(message).getNow(false)).toList();
  }

  @Override
  public List<Part> parts(List<?> elements) {
    return messages.stream()
        .map(
            message ->
                new Part(
                    Objects.toString(
                        message.getHeaders().get(SqsHeaders.SQS_QUEUE_NAME_HEADER), ""),
                    Delivery.headersIn(message.getHeaders()),
                    manual == null ? null : answerTo(message)))
        .toList();
  }

  private CompletableFuture<Boolean> answerTo(Message<T> message) {
    return answers.computeIfAbsent(idOf(message), first -> new CompletableFuture<>());
  }

  private static String idOf(Message<?> message) {
    return MessageHeaderUtils.getId(message);
  }

  // Not awaited: on a FIFO queue an acknowledgement waits for those of earlier messages. If it
  // fails, the duplicate comes again and is skipped again.
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void acknowledge(int position) {
    Message<T> duplicate = messages.get(position);
    // SQS may deliver one message twice in a batch, and then the first one's answer counts.
    if (manual != null
        && messages.subList(0, position).stream()
            .noneMatch(each -> idOf(each).equals(idOf(duplicate)))) {
      onAcknowledge(duplicate);
      skipped.add(idOf(duplicate));
    }
  }

  @Override
  public boolean setAside(int position, RuntimeException reason) {
    answerTo(messages.get(position)).complete(false);
    refused.add(messages.get(position));
    refusal = reason;
    return true;
  }

  @Override
  public CompletableFuture<Void> onAcknowledge(Message<T> message) {
    return onAcknowledge(List.of(message));
  }

  @Override
  public CompletableFuture<Void> onAcknowledge(Collection<Message<T>> acknowledged) {
    List<Message<T>> due = new ArrayList<>();
    for (Message<T> message : acknowledged) {
      CompletableFuture<Boolean> answer = answerTo(message);
      answer.complete(true);
      if (answer.join() && !skipped.contains(idOf(message))) {
        due.add(message);
      }
    }
    return due.isEmpty() ? completedFuture(null) : requireNonNull(manual).onAcknowledge(due);
  }
}
