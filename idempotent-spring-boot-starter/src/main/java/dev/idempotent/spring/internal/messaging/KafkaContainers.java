package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_REGISTER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.IdempotencyException;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import java.util.Arrays;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DelegatingIntroductionInterceptor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;
import org.springframework.core.NestedRuntimeException;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Prepares Kafka containers for guarded listeners. A record that cannot be handled yet (its key is
 * held, or the store is down) is fetched again for as long as it takes, unseen by the application's
 * error handling. The consumer's thread goes on polling meanwhile, and so stays in its group.
 */
@ConditionalOnClass(KafkaListenerEndpointRegistry.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class KafkaContainers extends ContainerHook {

  private static final long serialVersionUID = 1L;
  private static final BackOff PATIENCE = new FixedBackOff(250, FixedBackOff.UNLIMITED_ATTEMPTS);

  KafkaContainers() {
    super(KafkaListenerEndpointRegistry.class, KAFKA_REGISTER);
  }

  @Override
  void adopt(Object registry, Object anyEndpoint, Object anyContainer) {
    if (!(anyEndpoint instanceof MethodKafkaListenerEndpoint<?, ?> endpoint)) {
      return;
    }
    AnnotatedMethod method =
        guardedMethod(
            endpoint.getBean(),
            endpoint instanceof MultiMethodKafkaListenerEndpoint ? null : endpoint.getMethod(),
            KafkaHandler.class.getName());
    if (method == null) {
      return;
    }
    if (endpoint.isBatchListener()) {
      throw batchRefusal(method);
    }
    if (!(anyContainer instanceof AbstractMessageListenerContainer<?, ?> container)) {
      throw containerRefusal(method, anyContainer);
    }
    KAFKA_ACK.probe();
    KAFKA_NACK.probe();
    KafkaSuspendHandler.install(endpoint, container);
    // A retry topic has a group of its own, but its records are the main listener's.
    String mainId = endpoint.getMainListenerId();
    MessageListenerContainer main =
        mainId == null
            ? null
            : ((KafkaListenerEndpointRegistry) registry).getListenerContainer(mainId);
    String group = Objects.requireNonNullElse(main, container).getGroupId();
    surroundListener(container.getContainerProperties(), call -> deliver(call, container, group));
    divertPostponed(container);
  }

  private static void surroundListener(ContainerProperties properties, MethodInterceptor advice) {
    Object listener = Objects.requireNonNull(properties.getMessageListener());
    if (listener instanceof Advised withAdviceChain) {
      withAdviceChain.addAdvice(0, advice);
      return;
    }
    ProxyFactory proxy = new ProxyFactory(listener);
    // Through this the container finds the adapter, to which it gives its observation registry.
    DelegatingMessageListener<Object> delegating = () -> listener;
    proxy.addAdvice(new DelegatingIntroductionInterceptor(delegating));
    proxy.addAdvice(advice);
    properties.setMessageListener(proxy.getProxy());
  }

  private static @Nullable Object deliver(
      MethodInvocation call, MessageListenerContainer container, @Nullable String group)
      throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    if (arguments.length == 0 || !(arguments[0] instanceof ConsumerRecord<?, ?> record)) {
      return call.proceed();
    }
    Delivery delivery = new Delivery(group, name -> header(record, name));
    Acknowledgment manual =
        arguments.length > 1 && arguments[1] instanceof Acknowledgment given ? given : null;
    if (manual != null) {
      arguments[1] =
          Delivery.watch(
              manual,
              (method, values) -> {
                if (KAFKA_ACK.is(method)) {
                  delivery.markAcked();
                } else if (KAFKA_NACK.is(method)) {
                  delivery.markNacked();
                }
              });
    }
    // With asyncAcks nothing more is fetched until this record is acknowledged, so it waits here.
    boolean inPlace = manual != null && manual.isOutOfOrderCommit();
    delivery.run(call, () -> inPlace && container.isRunning());
    IdempotencyException postponed = delivery.postponed();
    if (postponed != null && !inPlace) {
      throw new Postponed(postponed);
    }
    if (manual != null && delivery.needsAck()) {
      manual.acknowledge();
    }
    return null;
  }

  private static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
    byte[] last = null;
    for (Header header : record.headers()) {
      last = header.key().equalsIgnoreCase(name) ? header.value() : last;
    }
    return last == null ? null : new String(last, UTF_8);
  }

  @SuppressWarnings("removal") // A container still honours the older transaction manager setting.
  private static <K, V> void divertPostponed(AbstractMessageListenerContainer<K, V> container) {
    ContainerProperties properties = container.getContainerProperties();
    boolean transactional =
        properties.getKafkaAwareTransactionManager() != null
            || properties.getTransactionManager() != null;
    if (transactional) {
      container.setAfterRollbackProcessor(
          diverting(
              container.getAfterRollbackProcessor(),
              new DefaultAfterRollbackProcessor<>(PATIENCE)));
    }
    // Left without a handler, a container makes this one, unless it rolls back instead.
    CommonErrorHandler own = container.getCommonErrorHandler();
    if (own != null || !transactional) {
      container.setCommonErrorHandler(
          diverting(
              own != null ? own : new DefaultErrorHandler(), new DefaultErrorHandler(PATIENCE)));
    }
  }

  /** Returns the application's handler, but with calls about a postponed record going to ours. */
  @SuppressWarnings("unchecked") // The proxy has all the handler's interfaces.
  private static <T> T diverting(T own, Object patient) {
    ProxyFactory proxy = new ProxyFactory(own);
    proxy.addAdvice(
        (MethodInterceptor)
            call ->
                Arrays.stream(call.getArguments()).anyMatch(KafkaContainers::isPostponement)
                    ? AopUtils.invokeJoinpointUsingReflection(
                        patient, call.getMethod(), call.getArguments())
                    : call.proceed());
    return (T) proxy.getProxy();
  }

  private static boolean isPostponement(@Nullable Object argument) {
    return argument instanceof NestedRuntimeException failure && failure.contains(Postponed.class);
  }

  private static final class Postponed extends NestedRuntimeException {
    private static final long serialVersionUID = 1L;

    Postponed(IdempotencyException reason) {
      // No cause: among causes, Spring looks for types that it never retries.
      super("The record will be delivered again: " + reason.getCode());
    }
  }
}
