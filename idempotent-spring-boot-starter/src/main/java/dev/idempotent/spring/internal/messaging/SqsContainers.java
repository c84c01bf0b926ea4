package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.SQS_REGISTER;
import static org.springframework.core.annotation.AnnotatedElementUtils.findMergedAnnotation;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import io.awspring.cloud.sqs.MessagingHeaders;
import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.listener.AsyncMessageListener;
import io.awspring.cloud.sqs.listener.ListenerExecutionFailedException;
import io.awspring.cloud.sqs.listener.MessageListener;
import io.awspring.cloud.sqs.listener.MessageListenerContainerRegistry;
import io.awspring.cloud.sqs.listener.SqsHeaders;
import io.awspring.cloud.sqs.listener.SqsMessageListenerContainer;
import io.awspring.cloud.sqs.listener.TaskExecutorAware;
import io.awspring.cloud.sqs.listener.acknowledgement.Acknowledgement;
import io.awspring.cloud.sqs.listener.acknowledgement.AcknowledgementCallback;
import io.awspring.cloud.sqs.listener.acknowledgement.handler.AcknowledgementMode;
import io.awspring.cloud.sqs.listener.errorhandler.AsyncErrorHandler;
import io.awspring.cloud.sqs.support.converter.MessagingMessageHeaders;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/** Prepares SQS containers. */
@ConditionalOnClass(MessageListenerContainerRegistry.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class SqsContainers extends ContainerHook {

  private static final long serialVersionUID = 1L;
  private static final Log LOG = LogFactory.getLog(SqsContainers.class);
  private static final String PLAIN_NAME = "[\\w.:/-]+";

  SqsContainers() {
    super(MessageListenerContainerRegistry.class, SQS_REGISTER);
  }

  @Override
  @Nullable Object intercept(MethodInvocation call) throws Throwable {
    // Only a blocking listener asks for an executor.
    if (call.getArguments()[0] instanceof SqsMessageListenerContainer<?> container
        && container.getMessageListener() instanceof TaskExecutorAware
        && anyListener(kind -> kind.otherBroker() || kind.isMarked())) {
      adopt(container);
      checkAcknowledgement(container);
      allGuarded()
          .filter(method -> queuesOf(method).anyMatch(container.getQueueNames()::contains))
          .forEach(method -> checkVisibility(container, method));
    }
    return call.proceed();
  }

  /** A container does not tell its method, so the two are matched by their queues. */
  private Stream<String> queuesOf(AnnotatedMethod method) {
    SqsListener listener =
        findMergedAnnotation(
            ListenerMethod.isSqsHandler(method) ? method.beanClass() : method.method(),
            SqsListener.class);
    return listener == null
        ? Stream.empty()
        : Stream.of(listener.value()).map(bean(Environment.class)::resolvePlaceholders);
  }

  private void checkAcknowledgement(SqsMessageListenerContainer<?> container) {
    if (container.getContainerOptions().getAcknowledgementMode() == AcknowledgementMode.ALWAYS
        && mayBeGuarded(container.getQueueNames())) {
      LOG.warn(
          "The listener of "
              + container.getQueueNames()
              + " has acknowledgement mode ALWAYS, so a message that waits for its key is lost if the listener stops. Use ON_SUCCESS.");
    }
  }

  /** An expression may name any queue, and any listener may call a marked method. */
  private boolean mayBeGuarded(Collection<String> queues) {
    return anyListener(ListenerMethod::isMarked)
        || allGuarded()
            .flatMap(this::queuesOf)
            .anyMatch(queue -> queues.contains(queue) || !queue.matches(PLAIN_NAME));
  }

  private void checkVisibility(SqsMessageListenerContainer<?> container, AnnotatedMethod method) {
    Duration storeTimeout = bean(IdempotentProperties.class).storeTimeout();
    for (Policy policy : bean(Policies.class).of(method)) {
      if (policy.type() == Policy.Type.LISTENER) {
        SqsVisibility.warnIfTooShort(container, method, policy.operation().waitFor(), storeTimeout);
      }
    }
  }

  private static <T> void adopt(SqsMessageListenerContainer<T> container) {
    container.addMessageInterceptor(new SqsRefusals<T>());
    AsyncMessageListener<T> listener = container.getMessageListener();
    container.setMessageListener(
        new MessageListener<>() {
          @Override
          public void onMessage(Message<T> message) {
            deliver(message, listener, container);
          }

          @Override
          public void onMessage(Collection<Message<T>> messages) {
            deliverBatch(messages, listener, container);
          }
        });
    if (container.getErrorHandler() != null) {
      // A handler that returns would have the message acknowledged.
      AsyncErrorHandler<T> failing =
          new AsyncErrorHandler<>() {
            @Override
            public CompletableFuture<Void> handle(Message<T> message, Throwable failure) {
              return CompletableFuture.failedFuture(failure);
            }

            @Override
            public CompletableFuture<Void> handle(
                Collection<Message<T>> messages, Throwable failure) {
              return CompletableFuture.failedFuture(failure);
            }
          };
      container.setErrorHandler(Delivery.diverting(container.getErrorHandler(), failing));
    }
  }

  private static <T> void deliver(
      Message<T> message,
      AsyncMessageListener<T> listener,
      SqsMessageListenerContainer<T> container) {
    Map<String, Object> headers = new HashMap<>(message.getHeaders());
    Delivery delivery =
        new Delivery(
            (String) headers.get(SqsHeaders.SQS_QUEUE_NAME_HEADER),
            Delivery.headersIn(headers),
            SqsVisibility.holding(() -> List.of(message), container));
    if (headers.get(MessagingHeaders.ACKNOWLEDGMENT_CALLBACK_HEADER)
        instanceof AcknowledgementCallback<?> manual) {
      CompletableFuture<Boolean> acknowledged = new CompletableFuture<>();
      delivery.acknowledged = acknowledged;
      headers.put(
          MessagingHeaders.ACKNOWLEDGMENT_CALLBACK_HEADER, sparing(manual, delivery, acknowledged));
    }
    Message<T> watched = withHeaders(message, headers);
    run(delivery, () -> listener.onMessage(watched));
    if (delivery.needsAck()) {
      Acknowledgement.acknowledge(message);
    }
  }

  /** Notes the acknowledgement, or fails it if the message must come again. */
  private static Object sparing(
      AcknowledgementCallback<?> manual,
      Delivery delivery,
      CompletableFuture<Boolean> acknowledged) {
    return Delivery.watch(
        manual,
        (method, values) -> {
          if (method.getDeclaringClass() == AcknowledgementCallback.class) {
            delivery.failIfPostponed();
            acknowledged.complete(true);
          }
        });
  }

  private static <T> void deliverBatch(
      Collection<Message<T>> messages,
      AsyncMessageListener<T> listener,
      SqsMessageListenerContainer<T> container) {
    SqsBatch<T> batch = new SqsBatch<>(messages);
    // A batch comes from one queue.
    Object queue = messages.iterator().next().getHeaders().get(SqsHeaders.SQS_QUEUE_NAME_HEADER);
    Delivery delivery =
        new Delivery((String) queue, null, SqsVisibility.holding(batch::unacknowledged, container));
    delivery.batch = batch;
    run(delivery, () -> listener.onMessage(batch.watched()));
    if (batch.refusal != null) {
      SqsRefusals.fail(batch.refused, batch.refusal, messages, container);
    }
  }

  static <T> Message<T> withHeaders(Message<T> message, Map<String, Object> headers) {
    return new GenericMessage<>(
        message.getPayload(),
        new MessagingMessageHeaders(
            headers, message.getHeaders().getId(), message.getHeaders().getTimestamp()));
  }

  private static void run(Delivery delivery, Supplier<CompletableFuture<Void>> listener) {
    try {
      // On a container's thread, the listener runs at once.
      delivery.run(() -> listener.get().join());
    } catch (CompletionException wrapped) {
      // The container will wrap the listener's own exception once more.
      throw Causes.ofType(wrapped, ListenerExecutionFailedException.class)
          .map(RuntimeException.class::cast)
          .findFirst()
          .orElse(wrapped);
    }
    delivery.failIfPostponed();
  }
}
