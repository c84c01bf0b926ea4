package dev.idempotent.spring.internal.messaging;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.awspring.cloud.sqs.listener.ListenerExecutionFailedException;
import io.awspring.cloud.sqs.listener.SqsMessageListenerContainer;
import io.awspring.cloud.sqs.listener.acknowledgement.handler.AcknowledgementMode;
import io.awspring.cloud.sqs.listener.interceptor.AsyncMessageInterceptor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.LogFactory;
import org.springframework.messaging.Message;

/**
 * Fails just the refused messages of a batch. When its listener returns, a container acknowledges
 * the collection from its last interceptor. So that is a copy, from which these are taken out.
 */
final class SqsRefusals<T> implements AsyncMessageInterceptor<T> {

  @Override
  public CompletableFuture<Collection<Message<T>>> intercept(Collection<Message<T>> messages) {
    return completedFuture(new Copy<>(messages));
  }

  /** To be called once the others are finished. */
  static <T> void fail(
      Collection<Message<T>> refused,
      RuntimeException reason,
      Collection<Message<T>> all,
      SqsMessageListenerContainer<T> container) {
    String text = "Messages of " + container.getQueueNames() + " cannot be guarded: " + reason;
    if (!(all instanceof Copy)
        || refused.containsAll(all)
        || container.getContainerOptions().getAcknowledgementMode() == AcknowledgementMode.ALWAYS) {
      throw new ListenerExecutionFailedException(text, reason, all);
    }
    try {
      var failure = new ListenerExecutionFailedException(text, reason, refused);
      if (container.getErrorHandler() == null) {
        throw failure;
      }
      // As ever, a handler that returns has them acknowledged.
      container.getErrorHandler().handle(refused, failure).join();
    } catch (RuntimeException unhandled) {
      all.removeAll(refused);
      LogFactory.getLog(SqsRefusals.class).error(text, unhandled);
    }
  }

  @SuppressWarnings("serial") // It never leaves the container.
  private static final class Copy<E> extends ArrayList<E> {
    Copy(Collection<E> elements) {
      super(elements);
    }
  }
}
