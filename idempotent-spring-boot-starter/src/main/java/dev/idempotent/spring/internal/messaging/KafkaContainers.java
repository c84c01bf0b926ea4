package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_COMMIT_ASYNC;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_COMMIT_SYNC;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.KAFKA_REGISTER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DelegatingIntroductionInterceptor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;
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
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.listener.adapter.KafkaBackoffAwareMessageListenerAdapter;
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
  @Nullable Object intercept(MethodInvocation call) throws Throwable {
    KafkaListenerEndpointRegistry registry =
        (KafkaListenerEndpointRegistry) Objects.requireNonNull(call.getThis());
    return register(call, (endpoint, container) -> consider(registry, endpoint, container));
  }

  private void consider(
      KafkaListenerEndpointRegistry registry, Object anyEndpoint, Object container) {
    if (!(anyEndpoint instanceof MethodKafkaListenerEndpoint<?, ?> endpoint)) {
      return;
    }
    List<AnnotatedMethod> methods =
        guardedMethods(
            endpoint.getBean(),
            endpoint instanceof MultiMethodKafkaListenerEndpoint ? null : endpoint.getMethod(),
            KafkaHandler.class.getName());
    AnnotatedMethod method = methods.isEmpty() ? null : methods.get(0);
    if (endpoint.isBatchListener()) {
      methods.forEach(this::takesBatches);
    }
    if (method != null && !(container instanceof AbstractMessageListenerContainer)) {
      throw containerRefusal(method, container);
    }
    if (method != null) {
      KafkaSuspendHandler.install(endpoint, (AbstractMessageListenerContainer<?, ?>) container);
    }
    if (method != null
        || (anyListener(ListenerMethod::isMarked) && bearsAProxy(endpoint, container))) {
      // A retry topic has a group of its own, but its records are the main listener's.
      String mainId = endpoint.getMainListenerId();
      adopt(
          container,
          mainId == null ? null : registry.getListenerContainer(mainId),
          method != null,
          shutdown());
    }
  }

  /** Spring Kafka 3 sends no asynchronous failure to a retry topic if the listener is a proxy. */
  private static boolean bearsAProxy(MethodKafkaListenerEndpoint<?, ?> endpoint, Object container) {
    boolean retriesLater =
        container instanceof AbstractMessageListenerContainer<?, ?> known
            && known.getContainerProperties().getMessageListener()
                instanceof KafkaBackoffAwareMessageListenerAdapter<?, ?> retrying
            && retrying.getDelegate() instanceof AsyncRepliesAware listener
            && listener.isAsyncReplies();
    if (retriesLater && endpoint.getMainListenerId() == null) {
      LogFactory.getLog(KafkaContainers.class)
          .warn(
              "The listener of "
                  + endpoint.getTopics()
                  + " is asynchronous and has retry topics, so a @HandlesMessages method that it calls sees neither its group nor its headers, and a stop fails a record that waits there. If it calls one, make it a blocking listener.");
    }
    return !retriesLater;
  }

  /** With {@code direct}, the container's own listener is guarded. */
  @SuppressWarnings("removal") // A container still honours the older transaction manager setting.
  static void adopt(
      Object anyContainer,
      @Nullable MessageListenerContainer main,
      boolean direct,
      Shutdown shutdown) {
    if (!(anyContainer instanceof AbstractMessageListenerContainer<?, ?> container)) {
      return;
    }
    Stream.of(KAFKA_ACK, KAFKA_NACK, KAFKA_COMMIT_SYNC, KAFKA_COMMIT_ASYNC)
        .forEach(LibraryMember::probe);
    String group = Objects.requireNonNullElse(main, container).getGroupId();
    ContainerProperties properties = container.getContainerProperties();
    Object kafkaManager = properties.getKafkaAwareTransactionManager();
    Object manager = kafkaManager != null ? kafkaManager : properties.getTransactionManager();
    boolean transacted = manager != null && BrokerTransaction.follow(manager);
    KafkaAcks acks = new KafkaAcks(shutdown);
    surroundListener(
        properties,
        call -> {
          boolean batch = KafkaBatch.isOne(call);
          if (direct && batch) {
            KafkaBatch.deliver(call, group, transacted, container::isRunning);
            return null;
          }
          ConsumerRecord<?, ?> record =
              call.getArguments().length > 0
                      && call.getArguments()[0] instanceof ConsumerRecord<?, ?> one
                  ? one
                  : null;
          if (record == null && !batch) {
            return call.proceed();
          }
          Delivery delivery;
          // A record that cannot be fetched again is tried again here, or its partition would
          // stall.
          do {
            delivery =
                new Delivery(
                    group,
                    record == null ? null : name -> header(record, name),
                    container::isRunning);
            delivery.direct = direct;
            delivery.transacted = transacted;
            deliver(
                ((ProxyMethodInvocation) call).invocableClone(call.getArguments().clone()),
                record,
                delivery,
                acks);
          } while (delivery.isPostponed()
              && !transacted
              && container.isRunning()
              && !Thread.currentThread().isInterrupted());
          return null;
        });
    divertPostponed(container, manager != null);
  }

  private static void surroundListener(ContainerProperties properties, MethodInterceptor advice) {
    Object listener = properties.getMessageListener();
    if (listener == null) {
      properties.setAdviceChain(
          Stream.concat(Stream.of(advice), Stream.of(properties.getAdviceChain()))
              .toArray(Advice[]::new));
      return;
    }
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

  /** Without {@code record}, this is a batch for an unguarded listener. */
  private static void deliver(
      MethodInvocation call,
      @Nullable ConsumerRecord<?, ?> record,
      Delivery delivery,
      KafkaAcks acks)
      throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    Acknowledgment manual =
        arguments.length > 1 && arguments[1] instanceof Acknowledgment given ? given : null;
    // With asyncAcks nothing more is fetched until this is acknowledged, so it waits here.
    delivery.refetches = manual == null || !manual.isOutOfOrderCommit();
    if (manual == null) {
      delivery.run(call::proceed);
    } else if (record == null) {
      acks.deliverBatch(call, manual, delivery);
    } else {
      acks.deliver(call, record, manual, delivery);
    }
    if (delivery.refetches && record == null) {
      KafkaBatch.refetchIfPostponed(delivery);
    } else if (delivery.refetches) {
      delivery.failIfPostponed();
    }
  }

  static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
    byte[] last = null;
    for (Header header : record.headers()) {
      last = header.key().equalsIgnoreCase(name) ? header.value() : last;
    }
    return last == null ? null : new String(last, UTF_8);
  }

  private static <K, V> void divertPostponed(
      AbstractMessageListenerContainer<K, V> container, boolean transactional) {
    if (transactional) {
      container.setAfterRollbackProcessor(
          Delivery.diverting(
              container.getAfterRollbackProcessor(),
              new DefaultAfterRollbackProcessor<>(PATIENCE)));
    }
    // Left without a handler, a container makes this one, unless it rolls back instead.
    CommonErrorHandler own = container.getCommonErrorHandler();
    if (own != null || !transactional) {
      container.setCommonErrorHandler(
          KafkaBatch.sparingRetries(
              Delivery.diverting(
                  own != null ? own : new DefaultErrorHandler(),
                  new DefaultErrorHandler(PATIENCE))));
    }
  }
}
