package dev.idempotent.sample.points;

import org.springframework.amqp.core.Queue;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

@Configuration(proxyBeanMethods = false)
@Profile("rabbitmq")
class OrderEventsQueue {
  static final String NAME = "shop.orders";

  @Bean
  Queue orderEvents() {
    return new Queue(NAME);
  }

  @Bean
  MessageConverter jsonMessages() {
    return new JacksonJsonMessageConverter();
  }
}
