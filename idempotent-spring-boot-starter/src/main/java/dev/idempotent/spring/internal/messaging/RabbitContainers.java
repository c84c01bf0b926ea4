package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ADVICE_CHAIN;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_RECOVER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REGISTER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REJECT;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REQUEUES;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.MultiMethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;

/**
 * Prepares RabbitMQ containers for guarded listeners. A message that cannot be handled yet (its key
 * is held, or the store is down) stays unacknowledged, and the consumer's thread tries it again.
 * Requeuing would spin, and would use up a quorum queue's delivery limit.
 */
@ConditionalOnClass(RabbitListenerEndpointRegistry.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class RabbitContainers extends ContainerHook {

  private static final long serialVersionUID = 1L;

  RabbitContainers() {
    super(RabbitListenerEndpointRegistry.class, RABBIT_REGISTER);
  }

  @Override
  void adopt(Object registry, Object anyEndpoint, Object anyContainer) {
    if (!(anyEndpoint instanceof MethodRabbitListenerEndpoint endpoint)) {
      return;
    }
    AnnotatedMethod method =
        guardedMethod(
            endpoint.getBean(),
            endpoint instanceof MultiMethodRabbitListenerEndpoint ? null : endpoint.getMethod(),
            RabbitHandler.class.getName());
    if (method == null) {
      return;
    }
    if (!(anyContainer instanceof AbstractMessageListenerContainer container)) {
      throw containerRefusal(method, anyContainer);
    }
    if (endpoint.isBatchListener() || container.isConsumerBatchEnabled()) {
      throw batchRefusal(method);
    }
    Stream.of(RABBIT_REQUEUES, RABBIT_ACK, RABBIT_NACK, RABBIT_REJECT, RABBIT_RECOVER)
        .forEach(LibraryMember::probe);
    // Outermost, so that a retry advice neither counts a postponement nor recovers from it.
    MethodInterceptor ours = call -> deliver(call, container);
    // The factory's chain would lack what a customizer has set.
    Advice[] own = (Advice[]) Objects.requireNonNull(RABBIT_ADVICE_CHAIN.call(container));
    container.setAdviceChain(Stream.concat(Stream.of(ours), Stream.of(own)).toArray(Advice[]::new));
  }

  private static @Nullable Object deliver(
      MethodInvocation call, AbstractMessageListenerContainer container) throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    if (arguments.length != 2
        || !(arguments[0] instanceof Channel channel)
        || !(arguments[1] instanceof Message message)) {
      return call.proceed();
    }
    MessageProperties properties = message.getMessageProperties();
    Delivery delivery =
        new Delivery(properties.getConsumerQueue(), name -> header(properties, name));
    boolean manual = container.getAcknowledgeMode().isManual();
    if (manual) {
      arguments[0] = watch(channel, properties.getDeliveryTag(), delivery);
    }
    try {
      delivery.run(call, () -> container.isActive() && channel.isOpen());
    } catch (RuntimeException failure) {
      if (cause(failure, IdempotencyException.class) != null) {
        // Such a message fails the same way each time, and by default it comes straight back.
        if (Boolean.TRUE.equals(properties.isRedelivered())) {
          Delivery.pace();
        }
        if (manual && !delivery.isSettled()) {
          reject(channel, properties.getDeliveryTag(), failure, container);
        }
      }
      throw failure;
    }
    IdempotencyException postponed = delivery.postponed();
    if (postponed != null) {
      throw new ImmediateRequeueAmqpException(
          "The message goes back to its queue: " + postponed.getCode());
    }
    if (manual && delivery.needsAck()) {
      channel.basicAck(properties.getDeliveryTag(), false);
    }
    return null;
  }

  /** Does what the container would in automatic mode, since the method had no chance to. */
  private static void reject(
      Channel channel, long tag, Throwable failure, AbstractMessageListenerContainer container)
      throws IOException {
    AmqpRejectAndDontRequeueException verdict =
        cause(failure, AmqpRejectAndDontRequeueException.class);
    if (verdict == null) {
      channel.basicReject(tag, Boolean.TRUE.equals(RABBIT_REQUEUES.call(container)));
    } else if (!verdict.isRejectManual()) {
      channel.basicReject(tag, false);
    }
  }

  private static <T> @Nullable T cause(Throwable failure, Class<T> type) {
    return Causes.of(failure).filter(type::isInstance).map(type::cast).findFirst().orElse(null);
  }

  private static Object watch(Channel channel, Long tag, Delivery delivery) {
    return Delivery.watch(
        channel,
        (method, values) -> {
          if (RABBIT_ACK.is(method) && tag.equals(values[0])) {
            delivery.markAcked();
          } else if (RABBIT_RECOVER.is(method)
              || ((RABBIT_NACK.is(method) || RABBIT_REJECT.is(method)) && tag.equals(values[0]))) {
            delivery.markNacked();
          }
        });
  }

  private static @Nullable String header(MessageProperties properties, String name) {
    return properties.getHeaders().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .filter(Objects::nonNull)
        .map(value -> value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString())
        .findFirst()
        .orElse(null);
  }
}
