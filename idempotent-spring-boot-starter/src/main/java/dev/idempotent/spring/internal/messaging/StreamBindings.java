package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_INITIALIZED;
import static dev.idempotent.spring.internal.compat.LibraryMember.STREAM_CUSTOMIZER;
import static dev.idempotent.spring.internal.compat.LibraryMember.STREAM_GET_BINDER;
import static dev.idempotent.spring.internal.compat.LibraryMember.STREAM_KAFKA_CONTAINER;
import static dev.idempotent.spring.internal.compat.LibraryMember.STREAM_RABBIT_CONTAINER;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.stream.binder.AbstractMessageChannelBinder;
import org.springframework.cloud.stream.binder.BinderFactory;
import org.springframework.cloud.stream.config.ConsumerEndpointCustomizer;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Role;
import org.springframework.integration.core.MessageProducer;
import org.springframework.messaging.MessageChannel;

/**
 * Prepares the inputs of Spring Cloud Stream. With any binder, a message waits unseen by the
 * binding's retries and dead letters. Kafka's and RabbitMQ's containers also get their own
 * adapters, which see transactions and acknowledgements, and hand a message back when the binding
 * stops.
 */
@ConditionalOnClass(BinderFactory.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class StreamBindings extends ContainerHook {

  private static final long serialVersionUID = 1L;

  StreamBindings() {
    super(BinderFactory.class, STREAM_GET_BINDER);
  }

  @Override
  @SuppressWarnings("unchecked") // That is the field's type.
  @Nullable Object intercept(MethodInvocation call) throws Throwable {
    Object result = call.proceed();
    if (result instanceof AbstractMessageChannelBinder<?, ?, ?> binder
        && anyListener(kind -> kind.otherBroker() || kind.isMarked())) {
      // A binder takes only one customizer, which may be the application's.
      var own =
          (ConsumerEndpointCustomizer<MessageProducer>)
              Objects.requireNonNull(STREAM_CUSTOMIZER.get(binder));
      if (!(own instanceof Inputs)) {
        binder.setConsumerEndpointCustomizer(new Inputs(own, shutdown()));
      }
    }
    return result;
  }

  private record Inputs(ConsumerEndpointCustomizer<MessageProducer> own, Shutdown shutdown)
      implements ConsumerEndpointCustomizer<MessageProducer> {

    @Override
    public void configure(MessageProducer input, String destination, @Nullable String group) {
      own.configure(input, destination, group);
      if (STREAM_KAFKA_CONTAINER.isIn(input)) {
        KafkaContainers.adopt(
            Objects.requireNonNull(STREAM_KAFKA_CONTAINER.get(input)), null, false, shutdown);
      } else if (STREAM_RABBIT_CONTAINER.isIn(input)) {
        Object container = Objects.requireNonNull(STREAM_RABBIT_CONTAINER.get(input));
        RabbitContainers.adopt(container, false, false, shutdown);
        if (RABBIT_INITIALIZED.isIn(container)) {
          // The binder has initialized it, and only that applies its advice.
          RABBIT_INITIALIZED.set(container, false);
        }
      }
      boolean hasAdapter =
          STREAM_KAFKA_CONTAINER.isIn(input) || STREAM_RABBIT_CONTAINER.isIn(input);
      MessageChannel function = Objects.requireNonNull(input.getOutputChannel());
      String subscriber = destination + "." + Objects.toString(group, "anonymous");
      input.setOutputChannel(
          (message, timeout) -> {
            Delivery adapted = hasAdapter ? Delivery.current() : null;
            Delivery delivery =
                adapted != null
                    ? adapted
                    : new Delivery(
                        subscriber,
                        Delivery.headersIn(message.getHeaders()),
                        () -> !(input instanceof Lifecycle life) || life.isRunning());
            AtomicBoolean sent = new AtomicBoolean(true);
            delivery.run(() -> sent.set(function.send(message, timeout)));
            if (adapted == null) {
              delivery.failIfPostponed();
            }
            return sent.get();
          });
    }
  }
}
