package dev.idempotent.spring.internal.messaging;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Kafka and RabbitMQ listeners. */
@Import({KafkaContainers.class, RabbitContainers.class})
public final class MessagingBeans {

  @Bean
  Front idempotentListenerFront(Driver driver, Calls calls) {
    return new Front(Policy.Type.LISTENER, new ListenerFront(driver, calls));
  }
}
