package dev.idempotent.spring.internal.messaging;

import dev.idempotent.spring.internal.compat.LibraryMember;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.adapter.HandlerAdapter;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;
import reactor.core.publisher.Mono;

/**
 * Shows a guarded suspend function to its container as the blocking listener that the guard makes
 * of it. Else the container commits out of order, where a record that has to wait cannot be fetched
 * again, and a failed one can stall its partition.
 */
final class KafkaSuspendHandler extends HandlerAdapter {
  private final HandlerAdapter suspending;

  private KafkaSuspendHandler(HandlerAdapter suspending, Method method) {
    super(new InvocableHandlerMethod(suspending.getBean(), method));
    this.suspending = suspending;
  }

  /** A listener that is set up for manual acknowledgements keeps them as Spring makes them. */
  static void install(
      MethodKafkaListenerEndpoint<?, ?> endpoint,
      AbstractMessageListenerContainer<?, ?> container) {
    Method method = endpoint.getMethod();
    if (endpoint instanceof MultiMethodKafkaListenerEndpoint
        || method == null
        || !KotlinDetector.isSuspendingFunction(method)
        || List.of(method.getParameterTypes()).contains(Acknowledgment.class)) {
      return;
    }
    ContainerProperties properties = container.getContainerProperties();
    Object listener = properties.getMessageListener();
    if (listener instanceof Advised withAdviceChain) {
      listener = AopProxyUtils.getSingletonTarget(withAdviceChain);
    }
    while (listener instanceof DelegatingMessageListener<?> delegating) {
      listener = delegating.getDelegate();
    }
    if (!properties.getAckMode().name().startsWith("MANUAL")
        && listener instanceof MessagingMessageListenerAdapter<?, ?> adapter
        && LibraryMember.KAFKA_HANDLER.get(adapter) instanceof HandlerAdapter suspending) {
      adapter.setHandlerMethod(new KafkaSuspendHandler(suspending, method));
    }
  }

  @Override
  public boolean isAsyncReplies() {
    return false;
  }

  @Override
  public @Nullable Object invoke(Message<?> message, @Nullable Object... provided)
      throws Exception {
    Object result = suspending.invoke(message, provided);
    if (!(result instanceof Mono<?> work)) {
      return result;
    }
    CompletableFuture<?> end = work.toFuture();
    Delivery delivery = Delivery.current();
    if (delivery != null && delivery.isPostponed()) {
      end.cancel(false);
      return null;
    }
    try {
      return end.get();
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof Exception thrown ? thrown : failure;
    }
  }
}
