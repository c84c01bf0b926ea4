package dev.idempotent.spring.internal.messaging;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Message listeners, with an adapter for each broker that the application has. */
@Import({
  BatchListeners.class,
  Shutdown.class,
  KafkaContainers.class,
  RabbitContainers.class,
  JmsContainers.class,
  SqsContainers.class,
  RocketMqContainers.class,
  StreamBindings.class
})
public final class MessagingBeans {

  @Bean
  Front idempotentListenerFront(
      Driver driver,
      Calls calls,
      BatchListeners batches,
      Shutdown shutdown,
      ConfigurableApplicationContext context) {
    return new Front(
        Policy.Type.LISTENER, new ListenerFront(driver, calls, batches, shutdown, context));
  }
}
