package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.messaging.KafkaContainers;
import dev.idempotent.spring.internal.messaging.ListenerStyle;
import dev.idempotent.spring.internal.messaging.RabbitContainers;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.annotation.Order;

/** Kafka and RabbitMQ listeners. */
@AutoConfiguration
@ConditionalOnIdempotentEnabled
@ConditionalOnClass(name = "org.springframework.messaging.Message")
public final class IdempotentListenerAutoConfiguration {

  IdempotentListenerAutoConfiguration() {}

  @Bean
  @Order(0)
  @ConditionalOnMissingBean
  ListenerStyle idempotentListenerStyle(IdempotentProperties properties) {
    return new ListenerStyle(properties.listener());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.kafka.annotation.KafkaListener")
  static final class Kafka {

    Kafka() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean
    static KafkaContainers idempotentKafkaContainers() {
      return new KafkaContainers();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.amqp.rabbit.annotation.RabbitListener")
  static final class Rabbit {

    Rabbit() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean
    static RabbitContainers idempotentRabbitContainers() {
      return new RabbitContainers();
    }
  }
}
